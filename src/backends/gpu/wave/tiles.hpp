#pragma once

#include "backends/gpu/wave/lanes.hpp"
#if defined(RELUME_FAMILY_RDNA3) || defined(RELUME_FAMILY_RDNA4)
#include "backends/gpu/wave/amd.hpp"
#else
#include "backends/gpu/wave/nvidia.hpp"
#endif

// Tiles of 64 tokens by some channels, spread over the registers of a team.
namespace relume::gpu::wave {

struct alignas(16) __attribute__((may_alias)) Run {
  Pair pairs[run_pairs];
};

// Unrounded values: the results of products.
template <int Channels>
struct Sums {
  static constexpr int chunks = Channels / chunk_channels;
  Run runs[chunks][rows];
};

// Values rounded to E4M3: the left-hand sides of products.
template <int Channels>
struct Codes {
  static constexpr int chunks = Channels / chunk_channels;
  Operand runs[chunks][rows];
};

// 32 channels of halves, for the lift and the head.
struct Halves {
  HalfRun runs[rows];
};

// On which side of E4M3's range a value may lie.
enum class Overflow { none, above, either };

// For a product during which no loads are to be started.
struct NothingElse {
  RELUME_DEVICE void operator()() const {}
};

RELUME_DEVICE int team_thread() { return thread_index() & (team_threads - 1); }

// Which of the tile's tokens a lane holds in a row.
RELUME_DEVICE int token_of(int row) {
  return 16 * (team_thread() / wave_lanes * cells + row / cell_tokens) + lane_token() * cell_tokens +
         row % cell_tokens;
}

// Calls visit(chunk, row) for each run that a lane holds of so many channels.
template <int Channels, class Visit>
RELUME_DEVICE void for_each_run(Visit visit) {
  RELUME_UNROLLED(int chunk = 0; chunk < Channels / chunk_channels; ++chunk) {
    RELUME_UNROLLED(int row = 0; row < rows; ++row) visit(chunk, row);
  }
}

template <int Channels, class Visit>
RELUME_DEVICE void for_each_cell(Visit visit) {
  for_each_run<Channels>([&](int chunk, int row) {
    if (row % cell_tokens == 0) visit(chunk, row / cell_tokens);
  });
}

}  // namespace relume::gpu::wave
