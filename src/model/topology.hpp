#pragma once

#include <string>
#include <vector>

#include "model/block.hpp"

namespace relume {

inline constexpr int global_level = 6;

// The shape of the U: how many blocks stand on each level. Everything else about a block follows.
struct Topology {
  std::vector<int> down;  // on the way down, from level 0 to the level above the deepest
  int bottom = 0;         // on the deepest level
  std::vector<int> up;    // on the way up, indexed by level like `down`

  static Topology full();   // DLSS-NR's 71 blocks
  static Topology small();  // its 31-block sibling, whose schedule is unverified
  static Topology tiny();   // five blocks on three levels, for tests

  [[nodiscard]] int deepest_level() const { return static_cast<int>(down.size()); }
  [[nodiscard]] std::string name() const;  // "full", "small", "tiny" or "custom"

  // In running order. Fails with Fault::format if the counts describe no network.
  [[nodiscard]] std::vector<Block> blocks() const;

  friend bool operator==(const Topology&, const Topology&) = default;
};

constexpr int channels_of_level(int level) { return level == 0 ? 32 : 16 << level; }

}  // namespace relume
