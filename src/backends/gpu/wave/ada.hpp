#pragma once

#include "backends/gpu/wave/nvidia_fp16.hpp"
#include "backends/gpu/wave/nvidia_fp8.hpp"

// Ada and Blackwell: the FP8 instruction of one warp, 16 tokens by 32 inputs by 8 outputs.
namespace relume::gpu::wave {

RELUME_DEVICE void multiply_codes(Run (&sums)[rows], const Operand (&left)[rows], const Code* square) {
  RELUME_UNROLLED(int pair = 0; pair < run_pairs; ++pair) {
    const auto weights = load<Operand>(square + (pair * wave_lanes + lane()) * run_channels);
    RELUME_UNROLLED(int row = 0; row < rows; row += 2) {
      asm("mma.sync.aligned.m16n8k32.row.col.f16.e4m3.e4m3.f16 {%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%0, "
          "%1};"
          : "+r"(sums[row].pairs[pair].bits), "+r"(sums[row + 1].pairs[pair].bits)
          : "r"(left[row].at[0]), "r"(left[row + 1].at[0]), "r"(left[row].at[1]), "r"(left[row + 1].at[1]),
            "r"(weights.at[0]), "r"(weights.at[1]));
    }
  }
}

}  // namespace relume::gpu::wave
