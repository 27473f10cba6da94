#pragma once

#include <cstdint>

// What CUDA adds to C++.
#define RELUME_DEVICE __device__ __forceinline__

#define RELUME_KERNEL(name, threads, Arguments) \
  extern "C" __global__ __launch_bounds__(threads, 1) void name(const Arguments arguments)

namespace relume::gpu::wave {

// Dynamic, because only that may pass 48 KiB.
template <class Memory>
RELUME_DEVICE Memory& shared() {
  extern __shared__ __align__(128) std::uint8_t dynamic_shared[];
  return *reinterpret_cast<Memory*>(dynamic_shared);
}

}  // namespace relume::gpu::wave
