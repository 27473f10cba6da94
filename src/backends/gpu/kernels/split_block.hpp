#pragma once

#include "backends/gpu/kernels/layers.hpp"

// A block of 512 channels is split_groups, project, split_attention, project.
namespace relume::gpu {

using SplitGroups = SplitGroupsDesign<family>;
using SplitAttention = SplitAttentionDesign<family>;

RELUME_DEVICE void split_group(Team<SplitGroups>& team, const NetworkArguments& maps) {
  const Tokens tokens = tokens_in_order(maps.tiling, team.tile);
  const auto mixed =
      to_e4m3(multiply_pages<SplitGroups::MixPage>(team, maps, tokens, SplitGroups::channels, {}));
  Sums<SplitGroups::slice> sums{};
  RELUME_ROLLED(int first = 0; first < SplitGroups::hidden; first += hidden_width) {
    sums = feed_forward(mixed, team.next_page<SplitGroups::HiddenPage>(), sums);
  }
  MapTile(maps.output, tokens).write(team.slice * SplitGroups::slice, to_e4m3(sums));
}

RELUME_DEVICE void split_head(Team<SplitAttention>& team, const NetworkArguments& maps) {
  const Tokens tokens = tokens_of_window(maps.tiling, team.tile);
  const auto qkv = multiply_pages<SplitAttention::Page>(team, maps, tokens, SplitAttention::channels, {});
  const auto attended = window_attention(team, qkv, team.next_page<HeadConstants<family>>(), team.memory());
  MapTile(maps.output, tokens).write(team.slice * head_width, attended);
}

RELUME_NETWORK_KERNEL(split_groups, split_group, SplitGroups)
RELUME_NETWORK_KERNEL(split_attention, split_head, SplitAttention)

}  // namespace relume::gpu
