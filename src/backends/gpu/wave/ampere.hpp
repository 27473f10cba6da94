#pragma once

#include "backends/gpu/wave/half_codes.hpp"
#include "backends/gpu/wave/nvidia_fp16.hpp"

// Ampere: the FP16 instruction on E4M3 values.
namespace relume::gpu::wave {

template <Overflow overflow>
RELUME_DEVICE Operand encode(const Run& run) {
  Operand operand;
  RELUME_UNROLLED(int pair = 0; pair < run_pairs; ++pair) {
    const Pair value = run.pairs[pair];
    operand.at[pair] =
        round_to_e4m3(overflow == Overflow::none ? value : clamp_magnitude(value, Pair(largest_e4m3))).bits;
  }
  return operand;
}

RELUME_DEVICE Run decode(const Operand& operand) { return bits_as<Run>(operand); }

RELUME_DEVICE void multiply_codes(Run (&sums)[rows], const Operand (&left)[rows], const Code* square) {
  multiply_halves(sums, left, square);
}

}  // namespace relume::gpu::wave
