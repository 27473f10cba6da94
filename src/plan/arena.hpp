#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace relume {

inline constexpr std::size_t arena_alignment = 256;

// Memory that is in use from one step to another, both included.
struct Lifetime {
  std::size_t bytes;
  int first_step;
  int last_step;
};

struct ArenaLayout {
  std::vector<std::size_t> offsets;  // one for each lifetime
  std::size_t bytes = 0;
};

// Places everything in one allocation, so that what is in use at the same time never overlaps.
ArenaLayout plan_arena(std::span<const Lifetime> lifetimes);

}  // namespace relume
