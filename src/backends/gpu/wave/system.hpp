#pragma once

#include <cstdint>

#include "backends/gpu/wave/wave.hpp"
#include "base/portable.hpp"

// A clock, and words of memory that the host and other APIs see while a kernel runs.
namespace relume::gpu::system {

#if defined(RELUME_FAMILY_RDNA3) || defined(RELUME_FAMILY_RDNA4)

inline constexpr std::uint64_t ticks_per_millisecond = 100'000;

RELUME_PORTABLE std::uint64_t ticks() { return __builtin_readsteadycounter(); }

// 32 × 64 cycles.
RELUME_PORTABLE void pause_about_a_microsecond() { __builtin_amdgcn_s_sleep(32); }

RELUME_PORTABLE std::uint32_t load_acquire(const std::uint32_t* word) {
  return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}

RELUME_PORTABLE void store_release(std::uint32_t* word, std::uint32_t value) {
  __atomic_store_n(word, value, __ATOMIC_RELEASE);
}

#else

inline constexpr std::uint64_t ticks_per_millisecond = 1'000'000;

__device__ inline std::uint64_t ticks() {
  std::uint64_t nanoseconds;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
  return nanoseconds;
}

__device__ inline void pause_about_a_microsecond() { __nanosleep(1000); }

__device__ inline std::uint32_t load_acquire(const std::uint32_t* word) {
  std::uint32_t value;
  asm volatile("ld.acquire.sys.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
  return value;
}

__device__ inline void store_release(std::uint32_t* word, std::uint32_t value) {
  asm volatile("st.release.sys.u32 [%0], %1;" : : "l"(word), "r"(value) : "memory");
}

#endif

}  // namespace relume::gpu::system
