#pragma once

#include <cstdint>

#include "backends/gpu/wave/layout.hpp"

// How a kernel's work is divided. The launcher and the kernels both read this.
//
// A team computes one slice of the output channels for one tile. The weights of a slice are a stream of
// pages, in the order in which the team uses them. Most families read the pages where they lie. Hopper's
// matrix unit reads only shared memory, so there pages are copied into slots that a workgroup's tiles share.
namespace relume::gpu {

struct Shape {
  int teams = 1;  // that work on one tile
  int tiles = 1;  // in a workgroup; on Hopper the most, and the launcher chooses
  // The rest is Hopper's.
  int slots = 0;          // for each team's pages
  bool resident = false;  // the slots hold the whole stream, and the workgroup goes on from tile to tile
  bool paired = false;    // a tile's two teams are in two workgroups, which form a cluster

  [[nodiscard]] constexpr int teams_in_group() const { return paired ? 1 : teams; }
};

struct Work {
  const std::uint8_t* streams;  // one after another, by slice
  std::uint32_t stream_bytes;
  int tiles;

  // The next kernel's weights, and how much of them falls to a workgroup that prefetches.
  const std::uint8_t* next_streams;
  std::uint32_t next_bytes;
  std::uint32_t next_share;
};

template <class... Pages>
RELUME_PORTABLE constexpr int largest_page() {
  int bytes = 0;
  ((bytes = static_cast<int>(sizeof(Pages)) > bytes ? static_cast<int>(sizeof(Pages)) : bytes), ...);
  return round_up(bytes, 128);
}

struct NothingShared {};

// A Design is a kernel's family, shape, page_bytes, and the type Shared that each of its tiles gets.
template <class Design, bool = Design::family == Family::hopper>
struct WorkgroupMemory {
  typename Design::Shared tiles[Design::shape.tiles];
};

template <class Design>
struct alignas(128) WorkgroupMemory<Design, true> {
  static constexpr int teams = Design::shape.teams_in_group();

  std::uint8_t pages[teams][Design::shape.slots][Design::page_bytes];
  typename Design::Shared tiles[Design::shape.tiles];
  std::uint64_t filled[teams][Design::shape.slots];
  std::uint64_t emptied[teams][Design::shape.slots];
  std::uint64_t received[Design::shape.tiles * Layout<Family::hopper>::team_waves][2];  // in a pair

  // Workgroups that start early go wherever there is room, and would pair up while other multiprocessors stay
  // idle. So each takes more than half of the shared memory.
  static constexpr int missing_bytes = (114 << 10) - static_cast<int>(sizeof pages + sizeof tiles);
  std::uint8_t filler[missing_bytes > 0 ? missing_bytes : 1];
};

template <class Design>
inline constexpr int threads_per_tile =
    Design::shape.teams_in_group() * Layout<Design::family>::team_waves * wave_lanes;

// One more wave refills the slots.
template <class Design>
inline constexpr int copying_threads =
    Design::family == Family::hopper && !Design::shape.resident ? wave_lanes : 0;

template <class Design>
inline constexpr int most_threads = Design::shape.tiles * threads_per_tile<Design> + copying_threads<Design>;

}  // namespace relume::gpu
