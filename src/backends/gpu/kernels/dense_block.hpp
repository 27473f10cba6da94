#pragma once

#include "backends/gpu/kernels/layers.hpp"

// A block of 32 channels. All but a window's keys and values stays in registers.
namespace relume::gpu {

using Dense = DenseDesign<family>;

// What a window reads from device memory. Each entry fills its own parts.
struct DenseWindow {
  Tokens tokens;
  Halves features;
  Codes<32> map;  // the block's input, or the skip of a merge
  Codes<32> below;
  Codes<64> wide_below;
};

template <Entry entry>
RELUME_DEVICE DenseWindow read_dense(const NetworkArguments& maps, int tile) {
  DenseWindow window{tokens_of_window(maps.tiling, tile)};
  const Tokens& tokens = window.tokens;
  if constexpr (entry == Entry::lift) {
    window.features = read_features(maps.input, tokens);
  } else {
    window.map = MapTile(entry == Entry::plain ? maps.input : maps.skip, tokens).read<32>();
  }
  if constexpr (entry == Entry::merge) window.wide_below = CoarseTile::to_read(maps.input, tokens).read<64>();
  if constexpr (entry == Entry::last_merge) window.below = CoarseTile::to_read(maps.input, tokens).read<32>();
  return window;
}

// The block's input before it is rounded, which is what its first skip takes.
template <Entry entry>
RELUME_DEVICE Sums<32> enter_dense(const DenseWindow& window, const Dense::Page& weights) {
  if constexpr (entry == Entry::plain) return to_sums(window.map);
  if constexpr (entry == Entry::lift) return without_nan(lift(window.features, weights.lift));
  return scale_add(
      window.map, weights.skip_gain,
      entry == Entry::merge ? product(window.wide_below, weights.up) : scale(window.below, weights.up_gain));
}

template <Exit exit>
RELUME_DEVICE void leave_dense(const NetworkArguments& maps, const Tokens& tokens, const Dense::Page& weights,
                               const Sums<32>& raw) {
  if constexpr (exit == Exit::head) {
    write_head(maps.output, tokens, to_halves(product(to_halves(raw), weights.head)));
  } else {
    MapTile(maps.output, tokens).write(0, to_e4m3(raw));
  }
  if constexpr (exit == Exit::pool) CoarseTile::to_write(maps.pooled, tokens).write(0, pool(raw, tokens));
  if constexpr (exit == Exit::down)
    CoarseTile::to_write(maps.pooled, tokens).write(0, to_e4m3(product(pool(raw, tokens), weights.down)));
}

template <Entry entry, Exit exit>
RELUME_DEVICE void dense_block(Team<Dense>& team, const NetworkArguments& maps) {
  // A merge reads three times as much ahead, and has fewer registers left.
  constexpr int hidden_part = entry == Entry::merge ? chunk_channels : Dense::hidden_part;
  team.wait_for_input();
  DenseWindow next = read_dense<entry>(maps, team.tile);
  const auto& weights = team.next_page<Dense::Page>();
  bool more = false;
  do {
    const DenseWindow window = next;
    const auto read_next = [&] {
      more = team.go_to_next_tile();
      if (more) next = read_dense<entry>(maps, team.tile);
    };
    const auto x = enter_dense<entry>(window, weights);
    const auto y = feed_forward<hidden_part>(entry == Entry::plain ? window.map : to_e4m3(x), weights,
                                             scale(x, weights.ffn_gain), maps.hidden_is_finite);
    const auto attended =
        window_attention(team, product(to_e4m3(y), weights.qkv), weights.attention, team.memory(), read_next);
    leave_dense<exit>(maps, window.tokens, weights,
                      multiply_add(attended, weights.output, scale(y, weights.attention_gain)));
  } while (more);
}

#define RELUME_DENSE_KERNEL(entry, exit) \
  RELUME_NETWORK_KERNEL(dense_##entry##_##exit, (dense_block<Entry::entry, Exit::exit>), Dense)
RELUME_DENSE_KERNEL(lift, plain)
RELUME_DENSE_KERNEL(lift, pool)
RELUME_DENSE_KERNEL(plain, plain)
RELUME_DENSE_KERNEL(plain, pool)
RELUME_DENSE_KERNEL(plain, down)
RELUME_DENSE_KERNEL(plain, head)
RELUME_DENSE_KERNEL(merge, plain)
RELUME_DENSE_KERNEL(last_merge, plain)
RELUME_DENSE_KERNEL(last_merge, head)
#undef RELUME_DENSE_KERNEL

}  // namespace relume::gpu
