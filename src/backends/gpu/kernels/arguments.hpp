#pragma once

#include <cstdint>

#include "backends/gpu/wave/workgroup.hpp"

// What the launcher hands to a kernel of the network.
namespace relume::gpu {

// E4M3 maps are a plane for each chunk, so that a row of a window is 256 bytes in one piece.
// The features and the head are [y][x][channel].
struct Map {
  std::uint8_t* bytes;  // null for a map that the launch does not have
  int width;
  int height;
};

// How a level's tokens are dealt into tiles: as windows, or 64 at a time in reading order.
struct Tiling {
  int width;
  int height;
  int windows_across;               // 0 for reading order
  std::uint32_t window_reciprocal;  // (2^32 - 1) / windows_across
  Shift shift;
};

struct NetworkArguments {
  Work work;
  Tiling tiling;
  Map input;  // at a merge, the coarser level
  Map skip;
  Map output;
  Map pooled;

  // Only for `project`.
  const std::uint8_t* skip_gains;
  int inputs;
  bool activates;

  // Only on Hopper: no input can make a sum of the hidden layer overflow.
  bool hidden_is_finite;

  // Only for `global_heads`: [head][tile].
  std::uint8_t* keys_and_values;
};

}  // namespace relume::gpu
