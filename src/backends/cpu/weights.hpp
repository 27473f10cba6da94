#pragma once

#include <cstdint>
#include <vector>

#include "plan/device.hpp"

// The weights as the SIMD kernels read them, the same for every instruction set.
namespace relume::cpu {

inline constexpr int panel_outputs = 8;
inline constexpr int most_inputs = 1024;

// A matrix in panels, [output / 8][input / 2][output % 8]. A word holds the weights of two neighbouring
// inputs as bfloat16, in which E4M3 is exact, the even one in the low half.
struct Panels {
  const std::uint32_t* words = nullptr;
  int inputs = 0;
  int outputs = 0;

  // Groups lie one after another, so a group is a slice.
  [[nodiscard]] Panels slice(int index, int width) const {
    return {words + static_cast<std::size_t>(index) * width * (inputs / 2), inputs, width};
  }
  [[nodiscard]] Panels group(int index) const { return slice(index, outputs); }
};

// See BlockWeights. A global block's contraction has a group for each `most_inputs` of its inputs.
struct PackedBlock {
  Panels up, mix, expand, contract, combine, qkv, output, down;
  std::vector<float> lift, head;  // [input][output]
  std::vector<float> up_gain, skip_gain, ffn_gain, attention_gain;
  std::vector<float> bias;         // [head][key slot][query slot]
  std::vector<float> query_scale;  // for each head
};

struct PackedModel {
  Memory panels;
  std::vector<PackedBlock> blocks;
};

PackedModel pack_weights(const Model& model, Device& device);

}  // namespace relume::cpu
