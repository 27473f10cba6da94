#include "model/topology.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"

namespace relume {
namespace {

constexpr int most_blocks_in_a_stage = 64;

BlockKind kind_of_level(int level) {
  if (level <= 1) return BlockKind::dense;
  if (level <= 4) return BlockKind::grouped;
  return level == global_level ? BlockKind::global : BlockKind::split;
}

void check(const Topology& topology) {
  if (topology.down.empty() || topology.deepest_level() > global_level) {
    fail(Fault::format, "the topology's deepest level is {}; it must be 1 to {}", topology.deepest_level(),
         global_level);
  }
  if (topology.up.size() != topology.down.size()) {
    fail(Fault::format, "the topology has {} levels on the way down and {} on the way up",
         topology.down.size(), topology.up.size());
  }
  const auto valid = [](int count) { return count >= 1 && count <= most_blocks_in_a_stage; };
  if (!valid(topology.bottom) || !std::ranges::all_of(topology.down, valid) ||
      !std::ranges::all_of(topology.up, valid)) {
    fail(Fault::format, "each stage of the topology must have 1 to {} blocks", most_blocks_in_a_stage);
  }
}

}  // namespace

Topology Topology::full() { return {{1, 4, 4, 6, 8, 8}, 8, {1, 4, 4, 6, 8, 8}}; }
Topology Topology::small() { return {{1, 2, 2, 2, 2, 2}, 8, {1, 2, 2, 2, 2, 2}}; }
Topology Topology::tiny() { return {{1, 1}, 1, {1, 1}}; }

std::string Topology::name() const {
  if (*this == full()) return "full";
  if (*this == small()) return "small";
  return *this == tiny() ? "tiny" : "custom";
}

std::vector<Block> Topology::blocks() const {
  check(*this);
  std::vector<Block> blocks;
  std::array<int, global_level + 1> windowed_so_far{};
  const auto add = [&](int level, BlockKind kind, Entry entry, Exit exit) {
    const bool windowed = kind != BlockKind::global && kind != BlockKind::merge_only;
    const int phase = windowed ? windowed_so_far[level]++ % 4 : 0;
    blocks.push_back(
        {static_cast<int>(blocks.size()), level, channels_of_level(level), kind, entry, exit, phase});
  };
  const auto add_stage = [&](int level, int count, Entry entry, Exit exit) {
    for (int index = 0; index < count; ++index) {
      add(level, kind_of_level(level), index == 0 ? entry : Entry::plain,
          index == count - 1 ? exit : Exit::plain);
    }
  };

  add_stage(0, down[0], Entry::lift, Exit::pool);
  for (int level = 1; level < deepest_level(); ++level) {
    add_stage(level, down[level], Entry::plain, Exit::down);
  }
  add_stage(deepest_level(), bottom, Entry::plain, Exit::plain);
  for (int level = deepest_level() - 1; level > 0; --level) {
    const bool separate_merge = level + 1 == global_level;
    if (separate_merge) add(level, BlockKind::merge_only, Entry::merge, Exit::plain);
    add_stage(level, up[level], separate_merge ? Entry::plain : Entry::merge, Exit::plain);
  }
  add_stage(0, up[0], Entry::last_merge, Exit::head);
  return blocks;
}

}  // namespace relume
