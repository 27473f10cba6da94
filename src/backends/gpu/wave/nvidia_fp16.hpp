#pragma once

#include "backends/gpu/wave/tiles.hpp"

// The FP16 matrix instruction of every NVIDIA chip: 16 tokens by 16 inputs by 8 outputs.
namespace relume::gpu::wave {

// `word` is the first of the two in each run that hold the 16 inputs.
RELUME_DEVICE void multiply_sixteen(Run (&sums)[rows], int pair, const HalfRun (&left)[rows], int word,
                                    const std::uint32_t* weights) {
  RELUME_UNROLLED(int row = 0; row < rows; row += 2) {
    asm("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%0, %1};"
        : "+r"(sums[row].pairs[pair].bits), "+r"(sums[row + 1].pairs[pair].bits)
        : "r"(left[row].at[word]), "r"(left[row + 1].at[word]), "r"(left[row].at[word + 1]),
          "r"(left[row + 1].at[word + 1]), "r"(weights[0]), "r"(weights[1]));
  }
}

RELUME_DEVICE void multiply_halves(Run (&sums)[rows], const HalfRun (&left)[rows], const Half* square) {
  RELUME_UNROLLED(int pair = 0; pair < run_pairs; ++pair) {
    const auto weights = load<HalfRun>(square + (pair * wave_lanes + lane()) * run_channels);
    RELUME_UNROLLED(int word = 0; word < run_pairs; word += 2)
    multiply_sixteen(sums, pair, left, word, weights.at + word);
  }
}

// The first 16 inputs only, with half a run of them in each lane.
RELUME_DEVICE void multiply_features(Run (&sums)[rows], const HalfRun (&left)[rows], const Half* square) {
  RELUME_UNROLLED(int pair = 0; pair < run_pairs; ++pair) {
    const Half* column = square + (pair * row_tokens + lane_token()) * chunk_channels;
    multiply_sixteen(sums, pair, left, 0, load<Words<2>>(column + lane_run() * feature_run).at);
  }
}

}  // namespace relume::gpu::wave
