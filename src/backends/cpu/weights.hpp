#pragma once

#include <cstdint>
#include <vector>

#include "plan/device.hpp"

// The weights as the SIMD kernels read them.
namespace relume::cpu {

inline constexpr int most_inputs = 1024;

// What a product reads in one piece: so many outputs by so many pairs of inputs.
struct PanelShape {
  int outputs;
  int pairs;
};

// A matrix as [output / outputs][pair / pairs][output % outputs][pair % pairs]. A word holds the weights of a
// pair of neighbouring inputs as bfloat16, in which E4M3 is exact, the even one in the low half.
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

PackedModel pack_weights(const Model& model, PanelShape shape, Device& device);

}  // namespace relume::cpu
