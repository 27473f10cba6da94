#pragma once

#include <cstdint>

#include "base/portable.hpp"

// The host's elementary functions. Unlike the C library's they have no calls, branches or tables, so loops
// around them vectorise, and they give the same bits everywhere. They are good to 2^-22, and flush
// subnormals.
namespace relume::elementary {

// The lowest power comes first. Taking terms in pairs halves the chain of operations that wait for each
// other.
template <class... Rest>
inline float polynomial(float x, float first, float second, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return first + x * second;
  } else {
    return first + x * second + x * x * polynomial(x, rest...);
  }
}

// Adding this rounds a small number to an integer, which is then in the sum's low bits.
inline constexpr float rounder = 0x1.8p23F;

// The polynomials here and in log2 are exact at the Chebyshev nodes of their ranges.
inline float exp2(float value) {
  const float above = -127 > value ? -127 : value;  // in this order, NaN passes
  const float limited = 128 < above ? 128 : above;
  const float rounded = limited + (rounder + 127);
  const float rest = limited - (rounded - (rounder + 127));
  const float power = 1 + rest * polynomial(rest, 0.693147188F, 0.240226508F, 0.0555035711F, 0.00961808256F,
                                            0.00133908634F, 0.000154531629F);
  return power * bits_as<float>(bits_as<std::uint32_t>(rounded) << 23);
}

// By the inverse hyperbolic tangent, on a fraction between the roots of 1/2 and 2.
inline float log2(float value) {
  const auto bits = bits_as<std::uint32_t>(value);
  const auto exponent = static_cast<std::int32_t>(bits - bits_as<std::uint32_t>(0.70710678F)) >> 23;
  const auto fraction = bits_as<float>(bits - (static_cast<std::uint32_t>(exponent) << 23));
  const float ratio = (fraction - 1) / (fraction + 1);
  const float series = polynomial(ratio * ratio, 2.88539008F, 0.961798841F, 0.576714951F, 0.431724081F);
  const float result = static_cast<float>(exponent) + ratio * series;
  const float outside = value < 0 ? __builtin_nanf("") : value < 1 ? -__builtin_inff() : value;
  const bool is_positive_normal = bits - 0x00800000U < 0x7F000000U;
  return is_positive_normal ? result : outside;
}

// Adds and takes away a number whose last place is the half's. Scaling up makes infinity of what is too
// large.
inline float round_to_half(float value) {
  const auto exponent = bits_as<std::int32_t>(value) & 0x7F800000;
  const auto least = bits_as<std::int32_t>(0x1p-14F), most = bits_as<std::int32_t>(0x1p15F);
  const auto binade = bits_as<float>(exponent < least ? least : exponent > most ? most : exponent);
  const float rounded = (value + 0x1.8p13F * binade) - 0x1.8p13F * binade;
  return __builtin_copysignf(rounded * 0x1p112F * 0x1p-112F, value);
}

// For at most a quarter turn either way.
inline float sin_near_zero(float turns) {
  const float angle = 6.28318531F * turns;
  return angle *
         polynomial(angle * angle, 1, -1.0F / 6, 1.0F / 120, -1.0F / 5040, 1.0F / 362880, -1.0F / 39916800);
}

inline float within_half_a_turn(float turns) { return turns - ((turns + rounder) - rounder); }

inline float sin_turns(float turns) {
  const float centred = within_half_a_turn(turns);
  const float size = __builtin_fabsf(centred), mirrored = 0.5F - size;
  return sin_near_zero(__builtin_copysignf(size < mirrored ? size : mirrored, centred));
}

inline float cos_turns(float turns) {
  return sin_near_zero(0.25F - __builtin_fabsf(within_half_a_turn(turns)));
}

}  // namespace relume::elementary
