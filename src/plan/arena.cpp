#include "plan/arena.hpp"

#include <algorithm>
#include <numeric>

#include "base/portable.hpp"

namespace relume {

// Largest first, each into the lowest gap that is free for its whole life.
ArenaLayout plan_arena(std::span<const Lifetime> lifetimes) {
  std::vector<std::size_t> by_size(lifetimes.size());
  std::iota(by_size.begin(), by_size.end(), 0);
  std::ranges::sort(by_size, [&](std::size_t first, std::size_t second) {
    return std::pair(lifetimes[second].bytes, first) < std::pair(lifetimes[first].bytes, second);
  });

  ArenaLayout layout{std::vector<std::size_t>(lifetimes.size())};
  const auto offset_of = [&](std::size_t index) { return layout.offsets[index]; };
  const auto end_of = [&](std::size_t index) {
    return offset_of(index) + round_up(lifetimes[index].bytes, arena_alignment);
  };

  std::vector<std::size_t> by_offset;
  for (const std::size_t index : by_size) {
    const Lifetime& item = lifetimes[index];
    for (const std::size_t other : by_offset) {
      if (lifetimes[other].last_step < item.first_step || item.last_step < lifetimes[other].first_step)
        continue;
      if (end_of(index) <= offset_of(other)) break;
      layout.offsets[index] = std::max(offset_of(index), end_of(other));
    }
    by_offset.insert(std::ranges::upper_bound(by_offset, offset_of(index), {}, offset_of), index);
    layout.bytes = std::max(layout.bytes, end_of(index));
  }
  return layout;
}

}  // namespace relume
