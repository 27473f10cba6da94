#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "standin/emulation/wmma.hpp"

// What a lane can ask of its wave and its group, when it is a fiber on the CPU.
namespace relume::emulation {

// The lane that is running. Kernels ask for this too often for a call.
struct Place {
  int thread;
  int group_x;
  int group_y;
  std::array<bool, 32> wave_saturates;
};
__attribute__((tls_model("initial-exec"))) inline constinit thread_local Place place{};

inline unsigned thread_index() { return place.thread; }
inline unsigned group_x() { return place.group_x; }
inline unsigned group_y() { return place.group_y; }
inline bool& conversions_saturate() { return place.wave_saturates[thread_index() / wave_size]; }

void* shared_memory(std::size_t bytes);
std::uint64_t ticks();  // at 100 MHz
void pause();

// Every lane of the wave must reach the same one of these.
std::uint32_t read_lane(std::uint32_t value, int source);
void multiply(Wmma wmma, const std::uint32_t* a, const std::uint32_t* b, float* sums);
template <Wmma wmma>
void multiply(const std::uint32_t* a, const std::uint32_t* b, float* sums) {
  multiply(wmma, a, b, sums);
}
void synchronize_wave();
void synchronize_group();

}  // namespace relume::emulation
