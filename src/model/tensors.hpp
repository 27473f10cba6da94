#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "model/model.hpp"

// The members of BlockWeights as data, for code that treats all tensors alike.
namespace relume {

enum class Role {
  lift,
  up,
  up_gain,
  skip_gain,
  mix,
  expand,
  contract,
  combine,
  ffn_gain,
  qkv,
  bias,
  tau,
  output,
  attention_gain,
  down,
  head,
};

enum class ValueType { e4m3, half, single };

constexpr std::size_t bytes_of(ValueType type) {
  if (type == ValueType::e4m3) return 1;
  return type == ValueType::half ? 2 : 4;
}

// A vector is one row. The bias is a matrix for each head.
struct WeightShape {
  Role role;
  ValueType type;
  int groups;
  int rows;
  int columns;

  [[nodiscard]] std::size_t count() const { return static_cast<std::size_t>(groups) * rows * columns; }
  [[nodiscard]] std::size_t bytes() const { return count() * bytes_of(type); }
};

std::string_view name_of(Role role);  // the member's name

// The tensors that a block has, in the order of Role.
std::vector<WeightShape> weight_shapes(const Block& block);
std::size_t parameter_count(const Topology& topology);

// Fails if the tensor is not of that size.
Bytes values_of(const BlockWeights& weights, const WeightShape& shape);
// Gives the tensor its shape, and returns its values to be filled in.
std::span<std::byte> make_values(BlockWeights& weights, const WeightShape& shape);

// Makes each block's weights by `make`, on all cores. What `make` throws is thrown again.
std::vector<BlockWeights> make_blocks(const Topology& topology,
                                      const std::function<BlockWeights(const Block&)>& make);

}  // namespace relume
