#pragma once

#include "backends/gpu/kernels/layers.hpp"

// A global block is project, project, global_heads, global_attention, project.
namespace relume::gpu {

using GlobalHeads = GlobalHeadsDesign<family>;
using GlobalAttention = GlobalAttentionDesign<family>;

// Queries go to a map. Keys and values are written as matrices, which global_attention streams like weights.
RELUME_DEVICE void make_global_head(Team<GlobalHeads>& team, const NetworkArguments& maps) {
  const Tokens tokens = tokens_in_order(maps.tiling, team.tile);
  const auto qkv = multiply_pages<GlobalHeads::Page>(team, maps, tokens, GlobalHeads::channels, {});
  const Head head = make_head(qkv, global_query_scale * team.next_page<GlobalHeads::TauPage>().tau);
  MapTile(maps.output, tokens).write(team.slice * head_width, head.queries);
  if (team.tile >= maps.work.tiles) return;
  auto* pages = reinterpret_cast<KeysAndValues<family>*>(maps.keys_and_values);
  scatter(pages[team.slice * maps.work.tiles + team.tile], head.keys, head.values);
}

// No maximum is subtracted from the scores, so the sums over the keys need no rescaling as they go.
RELUME_DEVICE void attend_globally(Team<GlobalAttention>& team, const NetworkArguments& maps) {
  const Tokens tokens = tokens_in_order(maps.tiling, team.tile);
  const MapTile input(maps.input, tokens);
  team.wait_for_input();
  const auto queries = input.read<head_width>(team.slice * head_width);

  // The zero keys that fill up the last tile add to the denominator, so it starts by that much lower.
  const int filler = maps.work.tiles * tile_tokens - maps.tiling.width * maps.tiling.height;
  PerToken denominator;
  RELUME_UNROLLED(float& value : denominator.of)
  value = static_cast<float>(-filler) * GlobalExponential::at_zero;

  Sums<head_width> sums{};
  RELUME_ROLLED(int first = 0; first < maps.work.tiles; first += GlobalAttention::page_tiles) {
    const auto& page = team.next_page<GlobalAttention::Page>();
    RELUME_UNROLLED(int tile = 0; tile < GlobalAttention::page_tiles; ++tile) {
      if (tile > 0 && first + tile == maps.work.tiles) break;
      const auto weights = exponentials<GlobalExponential>(product(queries, page[tile].keys));
      const PerToken share = token_sums(weights);
      RELUME_UNROLLED(int row = 0; row < rows; ++row) denominator.of[row] += share.of[row];
      sums = multiply_add(small_to_e4m3(weights), page[tile].values, sums);
    }
  }
  MapTile(maps.output, tokens).write(team.slice * head_width, to_e4m3(divide(sums, denominator)));
}

RELUME_NETWORK_KERNEL(global_heads, make_global_head, GlobalHeads)
RELUME_NETWORK_KERNEL(global_attention, attend_globally, GlobalAttention)

}  // namespace relume::gpu
