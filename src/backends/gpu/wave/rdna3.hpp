#pragma once

#include "backends/gpu/wave/half_codes.hpp"

// RDNA3: FP16 WMMA on E4M3 values. Each instruction wants a whole run in both lanes of a token.
namespace relume::gpu::wave {

template <bool MayOverflow>
RELUME_DEVICE Operand encode(const Run& run) {
  Operand operand;
  RELUME_UNROLLED(int pair = 0; pair < run_pairs; ++pair) {
    // The only packed conversion truncates. That shows only in values within 2^-10 of a tie.
    auto value = bits_as<HalfPair>(__builtin_amdgcn_cvt_pkrtz(run.pairs[pair].low, run.pairs[pair].high));
    if (MayOverflow) value = minimum(maximum(value, HalfPair(-largest_e4m3)), HalfPair(largest_e4m3));
    operand.at[pair] = round_to_e4m3(value).bits;
  }
  return operand;
}

RELUME_DEVICE Run decode(const Operand& operand) {
  Run run;
  RELUME_UNROLLED(int pair = 0; pair < run_pairs; ++pair) {
    const auto values = HalfPair::from_bits(operand.at[pair]).values();
    run.pairs[pair] = {static_cast<float>(values.x), static_cast<float>(values.y)};
  }
  return run;
}

RELUME_DEVICE void multiply_halves(Run (&sums)[rows], const HalfRun (&left)[rows], const Half* square) {
  using Fragment = Vector<_Float16, 16>;
  RELUME_UNROLLED(int run = 0; run < 2; ++run) {
    HalfRun tokens[rows];
    RELUME_UNROLLED(int row = 0; row < rows; ++row) {
      RELUME_UNROLLED(int pair = 0; pair < run_pairs; ++pair) {
        const std::uint32_t other = from_other_run(left[row].at[pair]);
        tokens[row].at[pair] = lane_run() == run ? left[row].at[pair] : other;
      }
    }
    RELUME_UNROLLED(int half = 0; half < 2; ++half) {
      const Half* first = square + 512 * half + 256 * run + 8 * lane_token();
      const Words<4> weights[] = {load<Words<4>>(first), load<Words<4>>(first + 128)};
      RELUME_UNROLLED(int row = 0; row < rows; ++row) {
        update_half_run(sums[row].pairs + 4 * half, [&](Vector<float, 8> partial) {
          return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(bits_as<Fragment>(weights),
                                                            bits_as<Fragment>(tokens[row]), partial);
        });
      }
    }
  }
}

RELUME_DEVICE void multiply_codes(Run (&sums)[rows], const Operand (&left)[rows], const Code* square) {
  multiply_halves(sums, left, square);
}

}  // namespace relume::gpu::wave
