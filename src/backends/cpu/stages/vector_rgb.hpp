#pragma once

#include "numerics/math.hpp"

// Stands in for the first part of frame/rgb.hpp: a colour is one vector, whose fourth lane means nothing.
namespace relume::frame {

struct Rgb {
  union {
    __m128 all;
    struct {
      float r, g, b;
    };
  };

  Rgb() = default;
  explicit Rgb(__m128 lanes) : all(lanes) {}
  Rgb(float red, float green, float blue) : all{red, green, blue, blue} {}
};

inline Rgb operator+(Rgb p, Rgb q) { return Rgb(p.all + q.all); }
inline Rgb operator-(Rgb p, Rgb q) { return Rgb(p.all - q.all); }
inline Rgb operator*(float factor, Rgb p) { return Rgb(factor * p.all); }

// Three floats, as the plain stages lay them out.
struct PackedRgb {
  float r, g, b;

  PackedRgb() = default;
  PackedRgb(Rgb p) : r(p.r), g(p.g), b(p.b) {}
  operator Rgb() const { return {r, g, b}; }
};

struct Channels {
  float values[4];
};

template <auto function, class... Inputs>
inline Rgb in_each_lane(const Inputs... inputs) {
  Channels result;
#if !defined(__clang__)  // which warns whenever it cannot, as under a sanitizer
#pragma omp simd simdlen(4)
#endif
  for (int lane = 0; lane < 4; ++lane) result.values[lane] = function(inputs.values[lane]...);
  return Rgb(bits_as<__m128>(result));
}

template <auto function, class... Colours>
inline Rgb each(Colours... colours) {
  return in_each_lane<function>(bits_as<Channels>(Rgb(colours).all)...);
}

struct alignas(8) Half4 {
  std::uint32_t rg, ba;

  [[nodiscard]] Rgb rgb() const { return Rgb(_mm_cvtph_ps(_mm_loadu_si64(this))); }
  [[nodiscard]] float a() const { return rgb().all[3]; }
};

template <int rounding>
inline Half4 rounded_to_halves(Rgb p) {
  return bits_as<Half4>(
      _mm_cvtsi128_si64(_mm_cvtps_ph(_mm_blend_ps(p.all, _mm_setzero_ps(), 0b1000), rounding)));
}

inline Half4 to_halves(Rgb p) { return rounded_to_halves<_MM_FROUND_TO_NEAREST_INT>(p); }
inline Half4 to_halves_toward_zero(Rgb p) { return rounded_to_halves<_MM_FROUND_TO_ZERO>(p); }

inline std::uint32_t lanes(float even, float odd) {
  const __m128 both{even, odd, even, odd};
  return _mm_cvtsi128_si32(_mm_cvtps_ph(both, _MM_FROUND_TO_NEAREST_INT));
}

}  // namespace relume::frame
