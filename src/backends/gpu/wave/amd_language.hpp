#pragma once

#include <cstdint>

// What HIP adds to C++. Emulations of the Radeon layers replace this one header.
#define RELUME_DEVICE __attribute__((device, always_inline)) inline

// Large groups are held to 192 registers: with one more, only half as many of them fit.
#define RELUME_KERNEL(name, threads, Arguments)                                    \
  extern "C" __attribute__((global, amdgpu_flat_work_group_size(threads, threads), \
                            amdgpu_num_vgpr((threads) >= 256 ? 192 : 256))) void   \
  name(const Arguments arguments)

namespace relume::gpu::wave {

template <class Memory>
RELUME_DEVICE Memory& shared() {
  __attribute__((shared)) Memory memory;
  return memory;
}

// From here on the compiler knows nothing of the value, and so cannot rearrange what is done with it.
template <class Value>
RELUME_DEVICE void hide(Value& value) {
  asm("" : "+v"(value));
}

// The same for an address in device memory that all lanes share.
RELUME_DEVICE std::uint8_t* hidden_address(const void* common) {
  auto* global = (__attribute__((address_space(1))) std::uint8_t*)common;
  asm("" : "+s"(global));
  return (std::uint8_t*)global;
}

}  // namespace relume::gpu::wave
