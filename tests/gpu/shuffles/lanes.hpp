#pragma once

#include <cstdint>

#include "standin/emulation/wmma.hpp"

// What a lane can ask of its wave and its group, when the wave is an NVIDIA warp.
namespace relume::emulation {

inline constexpr unsigned all_lanes = 0xFFFFFFFF;

RELUME_PORTABLE unsigned thread_index() { return __nvvm_read_ptx_sreg_tid_x(); }
RELUME_PORTABLE unsigned group_x() { return __nvvm_read_ptx_sreg_ctaid_x(); }
RELUME_PORTABLE unsigned group_y() { return __nvvm_read_ptx_sreg_ctaid_y(); }

__attribute__((device)) inline bool& conversions_saturate() {
  __attribute__((shared)) bool waves[32];
  return waves[thread_index() / wave_size];
}

RELUME_PORTABLE std::uint64_t ticks() { return __nvvm_read_ptx_sreg_globaltimer() / 10; }
RELUME_PORTABLE void pause() { asm volatile("nanosleep.u32 1000;"); }

RELUME_PORTABLE std::uint32_t read_lane(std::uint32_t value, int source) {
  return __nvvm_shfl_sync_idx_i32(all_lanes, value, source, wave_size - 1);
}

RELUME_PORTABLE void synchronize_wave() { __nvvm_bar_warp_sync(all_lanes); }
RELUME_PORTABLE void synchronize_group() { __nvvm_bar_sync(0); }

// Out of line, or the unrolled kernels take minutes to compile.
template <Wmma wmma>
__attribute__((device, noinline)) void multiply(const std::uint32_t* a, const std::uint32_t* b, float* sums) {
  multiply_by_shuffles<wmma>(a, b, sums, static_cast<int>(thread_index() % wave_size), read_lane);
}

}  // namespace relume::emulation
