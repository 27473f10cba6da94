#pragma once

#include "backends/gpu/wave/tiles.hpp"

// The FP16 matrix instruction of every NVIDIA chip: 16 tokens by 16 inputs by 8 outputs.
namespace relume::gpu::wave {

RELUME_DEVICE void multiply_halves(Run (&sums)[rows], const HalfRun (&left)[rows], const Half* square) {
  RELUME_UNROLLED(int pair = 0; pair < run_pairs; ++pair) {
    const auto weights = load<HalfRun>(square + (pair * wave_lanes + lane()) * run_channels);
    RELUME_UNROLLED(int word = 0; word < run_pairs; word += 2) {
      RELUME_UNROLLED(int row = 0; row < rows; row += 2) {
        asm("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%0, "
            "%1};"
            : "+r"(sums[row].pairs[pair].bits), "+r"(sums[row + 1].pairs[pair].bits)
            : "r"(left[row].at[word]), "r"(left[row + 1].at[word]), "r"(left[row].at[word + 1]),
              "r"(left[row + 1].at[word + 1]), "r"(weights.at[word]), "r"(weights.at[word + 1]));
      }
    }
  }
}

}  // namespace relume::gpu::wave
