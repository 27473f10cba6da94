#pragma once

#include "base/portable.hpp"

// The network's two nonlinear functions, for any number type: one half, a pair on a GPU, a SIMD vector.
// A type brings a constructor from float, a product, and the functions called below. If each of those
// rounds to half, the results are those of the exact arithmetic.
namespace relume {

// Like a scaled SiLU: zero from -4 downwards, 1.79 x from 4 upwards.
template <class Value>
RELUME_PORTABLE Value activation(Value x) {
  const Value clamped = clamp_magnitude(x, Value(4.0F));
  const Value slope = fused_multiply_add(magnitude(clamped), Value(-229.0F / 4096), Value(229.0F / 512));
  return x * fused_multiply_add(clamped, slope, Value(229.0F / 256));
}

// Roughly a constant times e^score: a line's fraction bits, moved up into the exponent of a half.
struct WindowExponential {
  static constexpr float slope = 23.0F / 512;
  static constexpr float offset = 333.0F / 256;
  static constexpr float lowest = 1 + 32.0F / 1024;
  static constexpr float highest = 1 + 583.0F / 1024;
  static constexpr int shift = 5;
};

struct GlobalExponential {
  static constexpr float slope = 1467.0F / 16384;
  static constexpr float offset = 875.0F / 512;
  static constexpr float lowest = 1 + 450.0F / 1024;
  static constexpr float highest = 1 + 1001.0F / 1024;
  static constexpr int shift = 4;
  static constexpr float at_zero = 43.0F / 512;
};

// shift_fraction(t, n) rounds t in [1, 2) to half, and returns the half whose bits are t's fraction << n.
template <class Form, class Value>
RELUME_PORTABLE auto exponential(Value score) {
  const Value line = fused_multiply_add(score, Value(Form::slope), Value(Form::offset));
  return shift_fraction(clamp(line, Value(Form::lowest), Value(Form::highest)), Form::shift);
}

// Global blocks scale their queries by this, about the square root of a head's width.
inline constexpr float global_query_scale = 181.0F / 32;

}  // namespace relume
