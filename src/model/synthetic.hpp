#pragma once

#include <cstddef>
#include <vector>

#include "base/size.hpp"
#include "model/model.hpp"

// Weights and features that follow from a seed, bit for bit. They are sized like real ones, so that
// activations keep a realistic range through the whole network, but the result is no picture.
namespace relume {

inline constexpr int largest_seed = 65535;

Model synthetic_model(const Topology& topology, int seed);

// The same weights as a flat model, with the values that the network never reads.
std::vector<std::byte> synthetic_flat_model(const Topology& topology, int seed);

// [y][x][lane] over the field. Every value is exact as a half.
std::vector<float> synthetic_features(Size field, int seed);

}  // namespace relume
