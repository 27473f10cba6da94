#pragma once

#include <memory>
#include <vector>

#include "backends/gpu/launch/launches.hpp"

namespace relume::gpu {

// The network holds `blocks`, which must keep their weights on the device.
std::unique_ptr<Network> make_gpu_network(Gpu& gpu, GpuQueue& queue, const Topology& topology, Size image,
                                          std::shared_ptr<const std::vector<LoadedBlock>> blocks);

}  // namespace relume::gpu
