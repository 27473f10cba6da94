#pragma once

#include "base/portable.hpp"

// What one block of the network is. Kernels include this too.
namespace relume {

inline constexpr int feature_lanes = 16;
inline constexpr int head_channels = 4;  // of the network's output: the colour residual and the blend logit
inline constexpr int head_width = 32;    // of one attention head
inline constexpr int window_side = 8;
inline constexpr int window_tokens = window_side * window_side;

// The form of the feed-forward part, which follows from the width.
enum class BlockKind {
  dense,       // 32 channels
  grouped,     // 64 to 256
  split,       // 512
  global,      // 1024, and attention over all tokens instead of windows
  merge_only,  // the merge below the global blocks, which has a block number of its own
};

// How a block gets its input.
enum class Entry {
  plain,       // the map before it
  lift,        // from the features
  merge,       // the coarser level through a matrix, plus this level's skip
  last_merge,  // level 1 through gains, plus level 0's skip
};

// What a block makes from its unrounded result.
enum class Exit {
  plain,  // only its own map
  pool,   // also the 2x2 mean
  down,   // also the 2x2 mean through a matrix that doubles the width
  head,   // the network's output, and no map
};

struct Shift {
  int x;
  int y;
};

struct Block {
  int number;
  int level;
  int channels;
  BlockKind kind;
  Entry entry;
  Exit exit;
  int phase;  // 0 to 3: how the windows are shifted

  [[nodiscard]] constexpr int heads() const { return channels / head_width; }
  [[nodiscard]] constexpr Shift shift() const {
    return {phase == 1 || phase == 2 ? window_side / 2 : 0, phase % 2 == 1 ? window_side / 2 : 0};
  }
};

// A window's positions are numbered quadrant by quadrant. Biases are indexed by these slots.
RELUME_PORTABLE constexpr int window_slot(int x, int y) {
  return 32 * (y / 4) + 16 * (x / 4) + 4 * (y % 4) + x % 4;
}

}  // namespace relume
