#pragma once

#include "backends/cpu/simd/rows.hpp"
#include "backends/cpu/weights.hpp"

// Matrix products on the vector units. The sums go from their registers straight to the sink.
RELUME_SIMD_BEGIN
namespace relume::cpu::RELUME_SIMD_NAMESPACE {

inline constexpr PanelShape panel_shape{.outputs = 8, .pairs = 1};
inline constexpr int panel_outputs = panel_shape.outputs;

// These units are always ready.
struct ProductUnit {};

HWY_INLINE Lanes add_products(Lanes a, Lanes b, Lanes sum) {
#if defined(RELUME_SIMD_BF16)
  return Floats{_mm512_dpbf16_ps(sum.values.raw, reinterpret_cast<__m512bh>(a.values.raw),
                                 reinterpret_cast<__m512bh>(b.values.raw))};
#else
  return fused_multiply_add(a, b, sum);
#endif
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

// Keys can be broadcast from where they are.
HWY_INLINE void arrange_keys(OperandRow* /*keys*/) {}

template <class Source, class Sink>
HWY_INLINE void multiply_by_keys(const OperandRow* keys, const OperandRow* queries, Source source,
                                 Sink sink) {
  multiply(Factors<1, tile_tokens>{keys}, queries, head_width, 0, tile_tokens, source, sink);
}

template <class Source, class Sink>
HWY_INLINE void multiply_by_values(const void* values, const OperandRow* weights, Source source, Sink sink) {
  multiply(Factors<rows_for(tile_tokens), 1>{values}, weights, tile_tokens, 0, head_width, source, sink);
}

}  // namespace relume::cpu::RELUME_SIMD_NAMESPACE
RELUME_SIMD_END
