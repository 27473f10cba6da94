#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "backends/gpu/kernels/arguments.hpp"
#include "backends/gpu/launch/packing.hpp"
#include "backends/gpu/runtime/gpu.hpp"
#include "plan/plan.hpp"

namespace relume::gpu {

// A block whose weights are on the device.
struct LoadedBlock {
  std::vector<PackedKernel> kernels;
  std::map<Part, Kernel> functions;
  const std::byte* weights = nullptr;
};

struct PreparedLaunch {
  Launch launch;  // without the address of its arguments
  NetworkArguments arguments;
  std::uint32_t weight_bytes;  // of all its streams and gains; 0 if they are not weights
};

// For the maps that pass between the kernels of one block.
std::size_t scratch_bytes(const Gpu& gpu, const Step& step, const LoadedBlock& block);

std::vector<PreparedLaunch> prepare_launches(const Gpu& gpu, const Step& step, const LoadedBlock& block,
                                             std::byte* arena);

// Tells a launch which weights to prefetch.
void link(PreparedLaunch& launch, const PreparedLaunch& next);

}  // namespace relume::gpu
