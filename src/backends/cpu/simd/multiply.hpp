#pragma once

#include "backends/cpu/simd/lanes.hpp"
#include "backends/cpu/weights.hpp"

// Matrix products on a tile of 64 tokens. Each takes its first values from a *source*, source(place), and
// hands its sums, still in registers, to a *sink*, sink(place, even, odd), two channels at a time.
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

#if defined(RELUME_SIMD_BF16)
inline constexpr int channels_per_row = 2;

HWY_INLINE void store_operands(OperandRow* rows, Place place, Lanes even, Lanes odd) {
  store(from_bits(hn::ShiftRight<16>(bits_of(even)) | bits_of(odd)),
        rows[place.channel / 2].tokens + place.token);
}

HWY_INLINE Lanes add_products(Lanes a, Lanes b, Lanes sum) {
  return Floats{_mm512_dpbf16_ps(sum.values.raw, reinterpret_cast<__m512bh>(a.values.raw),
                                 reinterpret_cast<__m512bh>(b.values.raw))};
}
#else
inline constexpr int channels_per_row = 1;

HWY_INLINE void store_operands(OperandRow* rows, Place place, Lanes even, Lanes odd) {
  store(even, rows[place.channel].tokens + place.token);
  store(odd, rows[place.channel + 1].tokens + place.token);
}

HWY_INLINE Lanes add_products(Lanes a, Lanes b, Lanes sum) { return fused_multiply_add(a, b, sum); }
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
  return [](Place) { return Lanes(0.0F); };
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

// The factor that is broadcast: weights, keys or values. A word holds what an OperandRow's does.
template <int output_stride, int row_stride>
struct Factors {
  const void* words;

  HWY_INLINE Lanes operator()(int row, int output) const {
    float value;
    hwy::CopyBytes<sizeof value>(static_cast<const float*>(words) + row * row_stride + output * output_stride,
                                 &value);
    return Lanes(value);
  }
};

// Half of the registers hold sums, which is enough to hide the latency of two FMA units.
inline constexpr int block_outputs = lane_count >= 16 ? 8 : 4;
inline constexpr int block_vectors = 2;

// One block of sums over `rows` rows, a multiple of 4. A line from `ahead` on is prefetched every 4 rows.
template <class Broadcast, class Source, class Sink>
HWY_INLINE void multiply_block(Broadcast factors, int first_factor, const OperandRow* x, int rows,
                               Place corner, Source source, Sink sink, const std::uint32_t* ahead = nullptr) {
  const auto place = [=](int output, int vector) {
    return Place{corner.channel + output, corner.token + vector * lane_count};
  };
  Lanes sums[block_outputs][block_vectors];
#pragma GCC unroll 16
  for (int i = 0; i < block_outputs * block_vectors; ++i) {
    sums[i / block_vectors][i % block_vectors] = source(place(i / block_vectors, i % block_vectors));
  }
#pragma GCC unroll 1
  for (int first = 0; first < rows; first += 4) {
    if (ahead != nullptr) __builtin_prefetch(ahead + first * 4, 0, 2);
#pragma GCC unroll 4
    for (int row = 0; row < 4; ++row) {
      const float* tokens = x[first + row].tokens + corner.token;
      const Lanes left = load(tokens);
      const Lanes right = load(tokens + lane_count);
#pragma GCC unroll 8
      for (int output = 0; output < block_outputs; ++output) {
        const Lanes factor = factors(first + row, first_factor + output);
        sums[output][0] = add_products(left, factor, sums[output][0]);
        sums[output][1] = add_products(right, factor, sums[output][1]);
      }
    }
  }
#pragma GCC unroll 4
  for (int output = 0; output < block_outputs; output += 2) {
    sink(place(output, 0), sums[output][0], sums[output + 1][0]);
    sink(place(output, 1), sums[output][1], sums[output + 1][1]);
  }
}

// Outputs `first` to `first + count`, whose factors are numbered from 0.
template <class Broadcast, class Source, class Sink>
HWY_INLINE void multiply(Broadcast factors, const OperandRow* x, int inputs, int first, int count,
                         Source source, Sink sink, const std::uint32_t* ahead = nullptr) {
#pragma GCC unroll 1
  for (int token = 0; token < tile_tokens; token += block_vectors * lane_count) {
#pragma GCC unroll 1
    for (int output = 0; output < count; output += block_outputs) {
      multiply_block(factors, output, x, rows_for(inputs), {first + output, token}, source, sink, ahead);
    }
  }
}

// Weights stay bfloat16 in memory for every instruction set, which halves the traffic of the deep levels.
HWY_INLINE void widen_panel(const std::uint32_t* pairs, int inputs, std::uint32_t* floats) {
  const hn::CappedTag<std::uint32_t, panel_outputs> tag;
  for (int first = 0; first < inputs / 2 * panel_outputs; first += panel_outputs) {
    for (int output = 0; output < panel_outputs; output += hn::MaxLanes(tag)) {
      const auto pair = hn::LoadU(tag, pairs + first + output);
      hn::StoreU(hn::ShiftLeft<16>(pair), tag, floats + 2 * first + output);
      hn::StoreU(pair & hn::Set(tag, 0xFFFF0000), tag, floats + 2 * first + panel_outputs + output);
    }
  }
}

// sink(source + x * weights)
template <class Source, class Sink>
[[gnu::noinline, gnu::flatten]] void multiply(Panels weights, const OperandRow* x, Source source, Sink sink) {
  using Panel = Factors<1, panel_outputs>;
  for (int first = 0; first < weights.outputs; first += panel_outputs) {
    const std::uint32_t* panel = weights.words + first * (weights.inputs / 2);
    if constexpr (channels_per_row == 2) {
      multiply(Panel{panel}, x, weights.inputs, first, panel_outputs, source, sink);
    } else {
      alignas(64) std::uint32_t widened[most_inputs * panel_outputs];
      widen_panel(panel, weights.inputs, widened);
      multiply(Panel{widened}, x, weights.inputs, first, panel_outputs, source, sink,
               panel + panel_outputs * (weights.inputs / 2));
    }
  }
}

// For the lift and the head, whose operands are not E4M3. The matrix is [input][output].
inline void multiply_floats(const float* matrix, const Row* x, int inputs, int outputs, Row* result) {
  constexpr int group = 4;
  for (int token = 0; token < tile_tokens; token += lane_count) {
    for (int first = 0; first < outputs; first += group) {
      Lanes sums[group]{Lanes(0.0F), Lanes(0.0F), Lanes(0.0F), Lanes(0.0F)};
      for (int input = 0; input < inputs; ++input) {
        for (int i = 0; i < group; ++i) {
          sums[i] = fused_multiply_add(load(x, {input, token}), Lanes(matrix[input * outputs + first + i]),
                                       sums[i]);
        }
      }
      for (int i = 0; i < group; ++i) store(sums[i], result, {first + i, token});
    }
  }
}

}  // namespace relume::cpu::RELUME_SIMD_NAMESPACE
RELUME_SIMD_END
