#pragma once

#include <cstdint>

#include "backends/cpu/simd/target.hpp"
#include "model/block.hpp"
#include "numerics/e4m3.hpp"

// A vector holds one channel of several tokens. Gains and weights are then broadcasts, and lengths and
// softmax sums are plain additions of vectors: nothing in a block needs a shuffle.
RELUME_SIMD_BEGIN
#include "numerics/nonlinear.hpp"  // here, so that its templates may use the instruction set

namespace relume::cpu::RELUME_SIMD_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<float> float_tag;
inline constexpr hn::ScalableTag<std::uint32_t> word_tag;
inline constexpr int lane_count = hn::MaxLanes(float_tag);
inline constexpr int tile_tokens = window_tokens;

using Floats = hn::Vec<decltype(float_tag)>;
using Words = hn::Vec<decltype(word_tag)>;

struct Lanes {
  Floats values;

  Lanes() = default;
  HWY_INLINE Lanes(Floats vector) : values(vector) {}
  HWY_INLINE explicit Lanes(float value) : values(hn::Set(float_tag, value)) {}
};

HWY_INLINE Words word(std::uint32_t value) { return hn::Set(word_tag, value); }
HWY_INLINE Words bits_of(Lanes x) { return hn::BitCast(word_tag, x.values); }
HWY_INLINE Lanes from_bits(Words bits) { return hn::BitCast(float_tag, bits); }

HWY_INLINE Lanes load(const float* values) { return hn::LoadU(float_tag, values); }
HWY_INLINE void store(Lanes x, float* values) { hn::StoreU(x.values, float_tag, values); }

HWY_INLINE Lanes operator+(Lanes a, Lanes b) { return hn::Add(a.values, b.values); }
HWY_INLINE Lanes operator-(Lanes a, Lanes b) { return hn::Sub(a.values, b.values); }
HWY_INLINE Lanes operator*(Lanes a, Lanes b) { return hn::Mul(a.values, b.values); }
HWY_INLINE Lanes operator/(Lanes a, Lanes b) { return hn::Div(a.values, b.values); }
HWY_INLINE Lanes fused_multiply_add(Lanes a, Lanes b, Lanes c) {
  return hn::MulAdd(a.values, b.values, c.values);
}
HWY_INLINE Lanes lesser(Lanes a, Lanes b) { return hn::Min(a.values, b.values); }
HWY_INLINE Lanes greater(Lanes a, Lanes b) { return hn::Max(a.values, b.values); }
HWY_INLINE Lanes magnitude(Lanes x) { return hn::Abs(x.values); }
HWY_INLINE Lanes root(Lanes x) { return hn::Sqrt(x.values); }
HWY_INLINE Lanes clamp(Lanes x, Lanes lowest, Lanes highest) { return lesser(greater(x, lowest), highest); }

HWY_INLINE Lanes clamp_magnitude(Lanes x, Lanes limit) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  return Floats{_mm512_range_ps(x.values.raw, limit.values.raw, 0b0010)};
#else
  return clamp(x, Lanes(0.0F) - limit, limit);
#endif
}

// For numerics/nonlinear.hpp. Adding 2^13 - 1 rounds t to half and leaves its fraction in the low bits.
HWY_INLINE Lanes shift_fraction(Lanes t, int shift) {
  constexpr std::uint32_t exponent_offset = (127 - 15) << 23;
  return from_bits(hn::ShiftLeftSame(bits_of(t + Lanes(0x1p13F - 1)), 13 + shift) + word(exponent_offset));
}

inline constexpr float least_normal_e4m3 = 0x1p-6F;

// The nearest E4M3 value, for |x| <= 448: adds and takes away a number whose last place is E4M3's.
HWY_INLINE Lanes nearest_e4m3(Lanes x) {
  const Lanes binade = greater(from_bits(bits_of(x) & word(0x7F800000)), Lanes(least_normal_e4m3));
  return fused_multiply_add(binade, Lanes(-0x1.8p20F), fused_multiply_add(binade, Lanes(0x1.8p20F), x));
}

// For any number, such as a sum of E4M3 products.
HWY_INLINE Lanes saturated_e4m3(Lanes x) { return nearest_e4m3(clamp_magnitude(x, Lanes(largest_e4m3))); }

// For NaN too, which features, gains and vectors of no length can bring.
HWY_INLINE Lanes quantised(Lanes x) {
  return saturated_e4m3(hn::IfThenElseZero(hn::Eq(x.values, x.values), x.values));
}

// Between E4M3 values and their codes, in byte `index` of each word. Read like a normal code, a subnormal
// one gives the mean of its value and the least normal one.
template <int index>
HWY_INLINE Lanes decode(Words codes) {
  const Words top = hn::ShiftLeft<24 - 8 * index>(codes);
  const Lanes as_normal = from_bits((hn::ShiftRight<4>(top) & word(0x07F00000)) + word(120U << 23));
  const Lanes size = lesser(as_normal, fused_multiply_add(as_normal, Lanes(2.0F), Lanes(-least_normal_e4m3)));
  return from_bits(bits_of(size) | (top & word(0x80000000)));
}

template <int index>
HWY_INLINE Words encode(Lanes value) {
  const Lanes size = magnitude(value);
  const Lanes as_normal = greater(size, fused_multiply_add(size, Lanes(0.5F), Lanes(least_normal_e4m3 / 2)));
  const Words top =
      hn::ShiftLeft<4>(bits_of(as_normal) - word(120U << 23)) | (bits_of(value) & word(0x80000000));
  return hn::ShiftRight<24 - 8 * index>(top);
}

inline constexpr float least_normal_half = 0x1p-14F;
inline constexpr float half_overflow = 0x1p16F;  // what a half's infinity would be, read like a normal code

// The same for halves, in the low or high part of each word. Highway's own lose infinities before AVX2.
template <int index>
HWY_INLINE Lanes decode_half(Words codes) {
  const Words top = hn::ShiftLeft<16 - 16 * index>(codes);
  const Lanes as_normal = from_bits((hn::ShiftRight<3>(top) & word(0x0FFFE000)) + word(112U << 23));
  const Lanes size = lesser(as_normal, fused_multiply_add(as_normal, Lanes(2.0F), Lanes(-least_normal_half)));
  const Lanes not_finite = hn::IfThenElseZero(hn::Ge(size.values, Lanes(half_overflow).values),
                                              from_bits(word(0x7F800000)).values);
  return from_bits(bits_of(size) | bits_of(not_finite) | (top & word(0x80000000)));
}

// Adding a number whose last place is the half's rounds the value, and counts it in those places.
template <int index>
HWY_INLINE Words encode_half(Lanes value) {
  const Lanes size = lesser(magnitude(value), Lanes(half_overflow));
  const Lanes binade = greater(from_bits(bits_of(size) & word(0x7F800000)), Lanes(least_normal_half));
  const Lanes base = binade * Lanes(0x1p13F);
  const Words code = bits_of(size + base) - bits_of(base) +
                     hn::ShiftRight<13>(bits_of(binade) - bits_of(Lanes(least_normal_half)));
  const auto is_number = hn::RebindMask(word_tag, hn::Eq(value.values, value.values));
  const Words sign = hn::ShiftRight<16>(bits_of(value)) & word(0x8000);
  return hn::ShiftLeft<16 * index>(hn::IfThenElse(is_number, code, word(0x7E00)) | sign);
}

}  // namespace relume::cpu::RELUME_SIMD_NAMESPACE
RELUME_SIMD_END
