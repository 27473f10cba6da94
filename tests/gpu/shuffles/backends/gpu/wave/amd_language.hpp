#pragma once

// Takes the place of the header of this name when the Radeon layers are compiled for an NVIDIA GPU.
#include "gpu/shuffles/cuda_math.hpp"
#include "gpu/shuffles/lanes.hpp"
// After the primitives that it is made of.
#include "standin/emulation/builtins.hpp"

#define RELUME_DEVICE __attribute__((device, always_inline)) inline

#define RELUME_KERNEL(name, threads, Arguments) \
  extern "C" __attribute__((global, launch_bounds(threads))) void name(const Arguments arguments)

namespace relume::gpu::wave {

// Dynamic, because only that may pass 48 KiB here. The test's queue provides it.
extern __attribute__((shared, aligned(128))) std::uint8_t dynamic_shared[];

template <class Memory>
RELUME_DEVICE Memory& shared() {
  return *reinterpret_cast<Memory*>(dynamic_shared);
}

template <class Value>
RELUME_DEVICE void hide(Value& /*value*/) {}

RELUME_DEVICE std::uint8_t* hidden_address(const void* common) {
  return static_cast<std::uint8_t*>(const_cast<void*>(common));
}

}  // namespace relume::gpu::wave
