#pragma once

#include <cstddef>
#include <span>

#include "model/tensors.hpp"

// DLSS-NR stores matrices and biases in tiles that suit NVIDIA's matrix instructions. These functions
// move one tensor between that order and the plain one.
namespace relume {

// The head is stored with 16 columns, of which the network uses 4. Other shapes are stored as they are.
WeightShape stored_shape(const WeightShape& shape);

// Where a value lies in the packed tensor, counted in values.
std::size_t packed_index(const WeightShape& shape, int group, int row, int column);

// `plain` has shape.bytes() and `packed` has stored_shape(shape).bytes(). Neither need be aligned.
void pack(const WeightShape& shape, Bytes plain, std::span<std::byte> packed);
void unpack(const WeightShape& shape, Bytes packed, std::span<std::byte> plain);

}  // namespace relume
