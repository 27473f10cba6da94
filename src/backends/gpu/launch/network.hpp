#pragma once

#include <memory>
#include <vector>

#include "backends/gpu/launch/launches.hpp"

namespace relume::gpu {

// The network holds `blocks`, which must keep the GPU open and their weights on it.
std::unique_ptr<Network> make_gpu_network(Gpu& gpu, const Topology& topology, Size image, Size largest,
                                          std::shared_ptr<const std::vector<LoadedBlock>> blocks);

}  // namespace relume::gpu
