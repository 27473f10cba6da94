#pragma once

#include "backends/cpu/simd/lanes.hpp"

// A tile of 64 tokens, and the two ends of a matrix product on it. A product takes its first values from a
// *source*, source(place), and hands its sums to a *sink*, sink(place, even, odd), two channels at a time.
RELUME_SIMD_BEGIN
namespace relume::cpu::RELUME_SIMD_NAMESPACE {

struct Place {
  int channel;
  int token;  // the first of a vector's
};

// One channel of a tile.
struct alignas(64) Row {
  float tokens[tile_tokens];
};

HWY_INLINE Lanes load(const Row* rows, Place place) { return load(rows[place.channel].tokens + place.token); }
HWY_INLINE void store(Lanes x, Row* rows, Place place) { store(x, rows[place.channel].tokens + place.token); }
HWY_INLINE Place next(Place place, int channels = 1) { return {place.channel + channels, place.token}; }

// E4M3 values as products take them: a channel to a row, or two as bfloat16 where an instruction does both.
struct OperandRow : Row {};

#if defined(RELUME_SIMD_BF16) || defined(RELUME_SIMD_AMX)
inline constexpr int channels_per_row = 2;

HWY_INLINE void store_operands(OperandRow* rows, Place place, Lanes even, Lanes odd) {
  store(from_bits(hn::ShiftRight<16>(bits_of(even)) | bits_of(odd)),
        rows[place.channel / 2].tokens + place.token);
}
#else
inline constexpr int channels_per_row = 1;

HWY_INLINE void store_operands(OperandRow* rows, Place place, Lanes even, Lanes odd) {
  store(even, rows[place.channel].tokens + place.token);
  store(odd, rows[place.channel + 1].tokens + place.token);
}
#endif

constexpr int rows_for(int channels) { return channels / channels_per_row; }

template <class Action>
HWY_INLINE void for_each_pair(int channels, Action action) {
  for (int channel = 0; channel < channels; channel += 2) {
    for (int token = 0; token < tile_tokens; token += lane_count) action(Place{channel, token});
  }
}

// Sources.
HWY_INLINE auto zeros() {
  return [](Place) { return Lanes(-0.0F); };  // the zero whose addition a compiler may leave out
}

HWY_INLINE auto values_of(const Row* rows) {
  return [=](Place place) { return load(rows, place); };
}

HWY_INLINE auto scaled(const Row* rows, const float* gains) {
  return [=](Place place) { return load(rows, place) * Lanes(gains[place.channel]); };
}

// Sinks.
HWY_INLINE auto into(Row* rows) {
  return [=](Place place, Lanes even, Lanes odd) {
    store(even, rows, place);
    store(odd, rows, next(place));
  };
}

HWY_INLINE auto saturated_into(OperandRow* rows) {
  return [=](Place place, Lanes even, Lanes odd) {
    store_operands(rows, place, saturated_e4m3(even), saturated_e4m3(odd));
  };
}

HWY_INLINE auto activated_into(OperandRow* rows) {
  return [=](Place place, Lanes even, Lanes odd) {
    saturated_into(rows)(place, activation(even), activation(odd));
  };
}

// For values that are E4M3 already: they become an operand and the skip connection.
HWY_INLINE auto exactly_into(OperandRow* rows, Row* skip) {
  return [=](Place place, Lanes even, Lanes odd) {
    store_operands(rows, place, even, odd);
    into(skip)(place, even, odd);
  };
}

// The rounded values become an operand, and `skip` keeps them, rounded or not, for the skip connection.
HWY_INLINE auto quantised_into(OperandRow* rows, Row* skip, bool round_skip) {
  return [=](Place place, Lanes even, Lanes odd) {
    const Lanes rounded_even = quantised(even);
    const Lanes rounded_odd = quantised(odd);
    store_operands(rows, place, rounded_even, rounded_odd);
    round_skip ? into(skip)(place, rounded_even, rounded_odd) : into(skip)(place, even, odd);
  };
}

}  // namespace relume::cpu::RELUME_SIMD_NAMESPACE
RELUME_SIMD_END
