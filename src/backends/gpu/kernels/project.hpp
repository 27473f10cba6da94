#pragma once

#include "backends/gpu/kernels/layers.hpp"

// A product of the 512- and 1024-channel levels, with what stands before and after it.
namespace relume::gpu {

using Project = ProjectDesign<family>;

template <Entry entry>
RELUME_DEVICE void project_slice(Team<Project>& team, const NetworkArguments& maps) {
  constexpr int slice = Project::slice;
  const int first = team.slice * slice;
  const bool pools = maps.pooled.bytes != nullptr;
  const Tokens tokens = entry == Entry::merge || pools ? tokens_of_window(maps.tiling, team.tile)
                                                       : tokens_in_order(maps.tiling, team.tile);

  // A skip is never the previous kernel's output, so it needs no wait.
  Sums<slice> sums{};
  if (maps.skip.bytes != nullptr) {
    sums = scale(MapTile(maps.skip, tokens).read<slice>(first),
                 reinterpret_cast<const Gains<family, slice>*>(maps.skip_gains)[team.slice]);
  }
  sums = multiply_pages<Project::Page, entry>(team, maps, tokens, maps.inputs, sums);
  if (maps.activates) sums = activate(sums);
  MapTile(maps.output, tokens).write(first, to_e4m3(sums));
  if (pools) CoarseTile::to_write(maps.pooled, tokens).write(first, pool(sums, tokens));
}

RELUME_NETWORK_KERNEL(project, project_slice<Entry::plain>, Project)
RELUME_NETWORK_KERNEL(project_merge, project_slice<Entry::merge>, Project)

}  // namespace relume::gpu
