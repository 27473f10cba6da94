#pragma once

#include <cstdint>

#include "base/portable.hpp"

namespace relume {

// IEEE binary16, as storage.
struct Half {
  std::uint16_t bits;
  friend bool operator==(Half, Half) = default;
};

RELUME_PORTABLE float to_float(Half value) {
#if defined(__CUDA_ARCH__)
  float result;
  asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(value.bits));
  return result;
#elif defined(__HIP_DEVICE_COMPILE__) || defined(RELUME_VECTOR_RGB)
  return bits_as<_Float16>(value.bits);
#else
  const std::uint32_t sign = std::uint32_t{value.bits & 0x8000U} << 16;
  const std::uint32_t shifted = std::uint32_t{value.bits & 0x7FFFU} << 13;
  if (shifted >= 0x7C00U << 13) return bits_as<float>(sign | 0x7F800000U | shifted);
  // Subnormals are counted, not shifted, so that the result holds with denormals flushed too.
  const float magnitude = shifted < 0x0400U << 13 ? static_cast<float>(value.bits & 0x3FF) * 0x1p-24F
                                                  : bits_as<float>(shifted + (112U << 23));
  return bits_as<float>(sign | bits_as<std::uint32_t>(magnitude));
#endif
}

// Nearest, ties to even; subnormals are kept and overflow gives infinity.
RELUME_PORTABLE Half to_half(float value) {
#if defined(__CUDA_ARCH__)
  Half result;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result.bits) : "f"(value));
  return result;
#elif defined(__HIP_DEVICE_COMPILE__) || defined(RELUME_VECTOR_RGB)
  return {bits_as<std::uint16_t>(static_cast<_Float16>(value))};
#else
  const std::uint32_t sign = bits_as<std::uint32_t>(value) >> 16 & 0x8000U;
  const std::uint32_t magnitude = bits_as<std::uint32_t>(value) & 0x7FFFFFFFU;
  std::uint32_t bits = 0;
  if (magnitude >= bits_as<std::uint32_t>(65536.0F)) {
    bits = magnitude > 0x7F800000U ? 0x7E00U : 0x7C00U;
  } else if (magnitude < bits_as<std::uint32_t>(0x1p-14F)) {
    // The last place of 0.5 is that of a subnormal half, so the addition does the rounding.
    bits = bits_as<std::uint32_t>(bits_as<float>(magnitude) + 0.5F) - bits_as<std::uint32_t>(0.5F);
  } else {
    bits = (magnitude - (112U << 23) + 0xFFFU + (magnitude >> 13 & 1U)) >> 13;
  }
  return {static_cast<std::uint16_t>(sign | bits)};
#endif
}

}  // namespace relume
