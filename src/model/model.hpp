#pragma once

#include <cstddef>
#include <vector>

#include "model/form.hpp"
#include "model/topology.hpp"
#include "numerics/e4m3.hpp"
#include "numerics/half.hpp"

namespace relume {

// `groups` matrices, one after another, each row-major with a row for each input channel.
template <class Value>
struct Matrices {
  int groups = 0;
  int inputs = 0;
  int outputs = 0;
  std::vector<Value> values;

  [[nodiscard]] const Value* row(int group, int input) const {
    return values.data() + (static_cast<std::size_t>(group) * inputs + input) * outputs;
  }
  friend bool operator==(const Matrices&, const Matrices&) = default;
};

// The tensors of one block, in plain order. Those that a block does not have are empty.
// Comments give each tensor's name in the formulas of docs/network.md; C is the block's width.
struct BlockWeights {
  Matrices<Half> lift;          // Win: 16 x 32
  Matrices<E4m3> up;            // Wup: 2C x C
  std::vector<Half> up_gain;    // gu
  std::vector<Half> skip_gain;  // gs

  Matrices<E4m3> mix;          // W0: 512 x 512
  Matrices<E4m3> expand;       // W1
  Matrices<E4m3> contract;     // W2
  Matrices<E4m3> combine;      // W3: C x C
  std::vector<Half> ffn_gain;  // gf

  Matrices<E4m3> qkv;                // Wqkv: C x 3C; each head has 32 query, 32 key and 32 value columns
  std::vector<Half> bias;            // [head][query slot][key slot]
  std::vector<float> tau;            // one for each head
  Matrices<E4m3> output;             // Wo: C x C
  std::vector<Half> attention_gain;  // ga

  Matrices<E4m3> down;  // Wdown: C x 2C
  Matrices<Half> head;  // Wout: 32 x 4

  friend bool operator==(const BlockWeights&, const BlockWeights&) = default;
};

// Any bits may stand in a tensor: E4M3's NaN codes count as zero, and halves need not be finite.
struct Model {
  Topology topology;
  std::vector<BlockWeights> blocks;  // by block number
  Half blend_scale{};                // the largest share of history in the temporal blend
  Form form;

  friend bool operator==(const Model&, const Model&) = default;
};

}  // namespace relume
