#pragma once

#include <cstdint>

#include "base/portable.hpp"
#include "numerics/math.hpp"

// The small vectors that the frame stages speak of.
namespace relume::frame {

inline constexpr float largest_half = 65504.0F;

struct Point {
  float x, y;
};

RELUME_PORTABLE std::uint32_t pair(Half low, Half high) { return low.bits | std::uint32_t{high.bits} << 16; }
RELUME_PORTABLE float low_half(std::uint32_t word) {
  return to_float(Half{static_cast<std::uint16_t>(word)});
}
RELUME_PORTABLE float high_half(std::uint32_t word) { return low_half(word >> 16); }

#if !defined(RELUME_VECTOR_RGB)  // backends/cpu/stages has this part in SIMD

struct Rgb {
  float r, g, b;
};
using PackedRgb = Rgb;  // for a colour in a map or in a stage, where all must agree on its size

RELUME_PORTABLE Rgb operator+(Rgb p, Rgb q) { return {p.r + q.r, p.g + q.g, p.b + q.b}; }
RELUME_PORTABLE Rgb operator-(Rgb p, Rgb q) { return {p.r - q.r, p.g - q.g, p.b - q.b}; }
RELUME_PORTABLE Rgb operator*(float factor, Rgb p) { return {factor * p.r, factor * p.g, factor * p.b}; }

// Applies a function to each channel of one or more colours.
template <auto function, class... Colours>
RELUME_PORTABLE Rgb each(Colours... colours) {
  return {function(colours.r...), function(colours.g...), function(colours.b...)};
}

RELUME_PORTABLE std::uint32_t lanes(float even, float odd) { return pair(to_half(even), to_half(odd)); }

// Four halves that move as one 8-byte access: a pixel of the head, the history or a residual.
struct alignas(8) Half4 {
  std::uint32_t rg, ba;

  [[nodiscard]] RELUME_PORTABLE Rgb rgb() const { return {low_half(rg), high_half(rg), low_half(ba)}; }
  [[nodiscard]] RELUME_PORTABLE float a() const { return high_half(ba); }
};

RELUME_PORTABLE Half4 to_halves(Rgb p) { return {pair(to_half(p.r), to_half(p.g)), to_half(p.b).bits}; }

RELUME_PORTABLE Half4 to_halves_toward_zero(Rgb p) {
  return {pair(math::to_half_toward_zero(p.r), math::to_half_toward_zero(p.g)),
          math::to_half_toward_zero(p.b).bits};
}

#endif

struct Rgba {
  Rgb rgb;
  float a;
};

RELUME_PORTABLE Point operator+(Point p, Point q) { return {p.x + q.x, p.y + q.y}; }
RELUME_PORTABLE Point operator-(Point p, Point q) { return {p.x - q.x, p.y - q.y}; }
RELUME_PORTABLE Point operator*(float factor, Point p) { return {factor * p.x, factor * p.y}; }
RELUME_PORTABLE Point floor(Point p) { return {math::floor(p.x), math::floor(p.y)}; }

template <class Value>
RELUME_PORTABLE Value mix(Value from, Value to, float share) {
  return from + share * (to - from);
}

RELUME_PORTABLE Rgb grey(float value) { return {value, value, value}; }
RELUME_PORTABLE Rgb saturate(Rgb p) { return each<math::saturate>(p); }
RELUME_PORTABLE float luminance(Rgb p) { return 0.2126F * p.r + 0.7152F * p.g + 0.0722F * p.b; }
RELUME_PORTABLE float largest(Rgb p) { return math::at_least(math::at_least(p.r, p.g), p.b); }
RELUME_PORTABLE float smallest(Rgb p) { return math::at_most(math::at_most(p.r, p.g), p.b); }
RELUME_PORTABLE bool is_zero(Rgb p) { return p.r == 0 && p.g == 0 && p.b == 0; }
RELUME_PORTABLE bool is_finite(Rgb p) {
  return math::is_finite(p.r) && math::is_finite(p.g) && math::is_finite(p.b);
}

}  // namespace relume::frame
