#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <type_traits>

#include "backends/gpu/kernels/designs.hpp"
#include "model/model.hpp"

// From a model's plain tensors to the layouts of wave/layout.hpp.
namespace relume::gpu {

// The corner of the part of a tensor that a packed matrix takes.
struct Corner {
  int group = 0;
  int input = 0;
  int output = 0;
};

// The chips would read E4M3's NaN codes as NaN, where the network wants zero.
template <class Code>
Code to_code(E4m3 weight) {
  if constexpr (std::is_same_v<Code, E4m3>) {
    return (weight.bits & 0x7F) == 0x7F ? E4m3{0} : weight;
  } else {
    return to_half(to_float(weight));
  }
}

template <Family F>
void pack_square(typename Layout<F>::Code* square, const E4m3* first, int row_stride) {
  using Code = typename Layout<F>::Code;
  static const auto codes = [] {
    std::array<Code, 256> table{};
    for (int bits = 0; bits < 256; ++bits) table[bits] = to_code<Code>({static_cast<std::uint8_t>(bits)});
    return table;
  }();
  for (int input = 0; input < chunk_channels; ++input, first += row_stride) {
    Code* row = square + Layout<F>::code_offset(input, 0);
#pragma GCC unroll 32
    for (int output = 0; output < chunk_channels; ++output) {
      row[Layout<F>::code_offset(0, output)] = codes[first[output].bits];
    }
  }
}

template <Family F, int Inputs, int Outputs>
void pack(CodeMatrix<F, Inputs, Outputs>& into, const Matrices<E4m3>& from, Corner corner = {}) {
  for (int input = 0; input < Inputs; input += chunk_channels) {
    for (int output = 0; output < Outputs; output += chunk_channels) {
      pack_square<F>(into.values + into.offset(input, output),
                     from.row(corner.group, corner.input + input) + corner.output + output, from.outputs);
    }
  }
}

template <Family F>
void pack(HalfMatrix<F>& into, const Matrices<Half>& from) {
  for (int input = 0; input < from.inputs; ++input) {
    for (int output = 0; output < from.outputs; ++output) {
      into.values[Layout<F>::half_offset(input, output)] = from.row(0, input)[output];
    }
  }
}

// A factor that is finite and not zero cannot make NaN; see wave/elementwise.hpp. The smallest half is as
// good as zero: 448 times it is far below the smallest E4M3 value.
inline float tame_factor(float factor) {
  return std::isnan(factor) || factor == 0 ? 0x1p-24F : std::clamp(factor, -65504.0F, 65504.0F);
}

template <Family F>
auto to_real(float value) {
  if constexpr (std::is_same_v<typename Layout<F>::Real, Half>) {
    return to_half(value);
  } else {
    return value;
  }
}

template <Family F, int Channels>
void pack(Gains<F, Channels>& into, std::span<const Half> from, int first = 0) {
  for (int channel = 0; channel < Channels; ++channel) {
    into.values[channel] = to_real<F>(tame_factor(to_float(from[first + channel])));
  }
}

inline float packed_tau(const BlockWeights& weights, int head) {
  return tame_factor(to_float(to_half(weights.tau[head])));
}

template <Family F>
void pack(HeadConstants<F>& into, const BlockWeights& weights, int head) {
  const auto slot_of = [](int token) { return window_slot(token % window_side, token / window_side); };
  for (int query = 0; query < tile_tokens; ++query) {
    const Half* row = weights.bias.data() + (head * tile_tokens + slot_of(query)) * tile_tokens;
    for (int key = 0; key < tile_tokens; ++key) {
      into.bias.values[into.bias.offset(query, Layout<F>::key_of(key))] =
          to_real<F>(to_float(row[slot_of(key)]));
    }
  }
  into.tau = packed_tau(weights, head);
}

}  // namespace relume::gpu
