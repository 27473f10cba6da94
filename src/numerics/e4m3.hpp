#pragma once

#include <cstdint>

#include "base/portable.hpp"

namespace relume {

// OCP FP8: sign, four exponent bits, three fraction bits, no infinity.
struct E4m3 {
  std::uint8_t bits;
  friend bool operator==(E4m3, E4m3) = default;
};

inline constexpr float largest_e4m3 = 448.0F;

// The NaN codes 0x7F and 0xFF, which only a weights file can hold, read as zero.
RELUME_PORTABLE float to_float(E4m3 value) {
  const std::uint32_t code = value.bits & 0x7FU;
  float magnitude =
      code < 8 ? static_cast<float>(code) * 0x1p-9F : bits_as<float>((code + (120U << 3)) << 20);
  if (code == 0x7F) magnitude = 0;
  return (value.bits & 0x80U) != 0 ? -magnitude : magnitude;
}

// Nearest, ties to even; saturates, keeps the sign of zero, and turns NaN into +0.
RELUME_PORTABLE E4m3 to_e4m3(float value) {
  const std::uint32_t sign = bits_as<std::uint32_t>(value) >> 24 & 0x80U;
  const std::uint32_t magnitude = bits_as<std::uint32_t>(value) & 0x7FFFFFFFU;
  if (magnitude > 0x7F800000U) return {0};
  std::uint32_t code = 0x7E;
  if (magnitude < bits_as<std::uint32_t>(0x1p-6F)) {
    // The last place of 2^14 is that of a subnormal, so the addition does the rounding.
    code = bits_as<std::uint32_t>(bits_as<float>(magnitude) + 0x1p14F) - bits_as<std::uint32_t>(0x1p14F);
  } else if (magnitude < bits_as<std::uint32_t>(float{largest_e4m3})) {
    code = (magnitude - (120U << 23) + 0x7FFFFU + (magnitude >> 20 & 1U)) >> 20;
  }
  return {static_cast<std::uint8_t>(sign | code)};
}

}  // namespace relume
