#pragma once

#include <cstddef>
#include <cstdint>

#include "standin/emulation/wmma.hpp"

// What a lane can ask of its wave and its group, when it is a fiber on the CPU.
namespace relume::emulation {

unsigned thread_index();
unsigned group_x();
unsigned group_y();
void* shared_memory(std::size_t bytes);
std::uint64_t ticks();  // at 100 MHz
void pause();

// Every lane of the wave must reach the same one of these.
std::uint32_t read_lane(std::uint32_t value, int source);
void multiply(Wmma wmma, const std::uint32_t* a, const std::uint32_t* b, float* sums);
template <Wmma wmma>
void multiply(const std::uint32_t* a, const std::uint32_t* b, float* sums) { multiply(wmma, a, b, sums); }
void synchronize_wave();
void synchronize_group();

}  // namespace relume::emulation
