#pragma once

#include <cstdint>

// What CUDA adds to C++.
#define RELUME_DEVICE __device__ __forceinline__

#define RELUME_KERNEL(name, threads, Arguments)                                                     \
  extern "C" __global__ void __launch_bounds__(threads, relume::gpu::wave::least_groups<Arguments>) \
      name(const Arguments arguments)

namespace relume::gpu::wave {

// How many workgroups of a kernel must find registers on one multiprocessor.
template <class Arguments>
inline constexpr int least_groups = 1;

// Dynamic, because only that may pass 48 KiB.
template <class Memory>
RELUME_DEVICE Memory& shared() {
  extern __shared__ __align__(128) std::uint8_t dynamic_shared[];
  return *reinterpret_cast<Memory*>(dynamic_shared);
}

}  // namespace relume::gpu::wave
