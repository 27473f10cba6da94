#pragma once

#include <array>
#include <cstdint>

#include "standin/emulation/wmma.hpp"

namespace relume::emulation {

struct LaneOperands {
  const std::uint32_t* a;
  const std::uint32_t* b;
  float* sums;
};

// One matrix instruction for a whole wave. False if gfx11's two copies of an operand differ.
bool multiply_wave(Wmma wmma, const std::array<LaneOperands, wave_size>& lanes);

}  // namespace relume::emulation
