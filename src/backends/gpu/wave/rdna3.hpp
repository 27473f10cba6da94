#pragma once

#include "backends/gpu/wave/half_codes.hpp"

// RDNA3: FP16 WMMA on E4M3 values. Each instruction wants a whole run in both lanes of a token.
namespace relume::gpu::wave {

template <Overflow overflow>
RELUME_DEVICE Operand encode(const Run& run) {
  Operand operand;
  RELUME_UNROLLED(int pair = 0; pair < run_pairs; ++pair) {
    // The only packed conversion truncates. That shows only in values within 2^-10 of a tie.
    auto value = bits_as<HalfPair>(__builtin_amdgcn_cvt_pkrtz(run.pairs[pair].low, run.pairs[pair].high));
    if (overflow == Overflow::either) value = maximum(value, HalfPair(-largest_e4m3));
    if (overflow != Overflow::none) value = minimum(value, HalfPair(largest_e4m3));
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

// A lane's weights for one run of inputs, for each half of the sums.
inline constexpr int square_strips = 2;
struct Strip {
  Words<4> at[2][2];
};

RELUME_DEVICE int lane_in_square() { return 8 * lane_token(); }

RELUME_DEVICE Strip load_strip(const Half* own, int run) {
  Strip strip;
  RELUME_UNROLLED(int half = 0; half < 2; ++half) {
    RELUME_UNROLLED(int piece = 0; piece < 2; ++piece)
    strip.at[half][piece] = load<Words<4>>(own + 512 * half + 256 * run + 128 * piece);
  }
  return strip;
}

// From the token's lane that holds that run. The LDS unit does this, and leaves the vector unit to the
// products.
RELUME_DEVICE HalfRun whole_run(const HalfRun& own, int run) {
  HalfRun whole;
  RELUME_UNROLLED(int pair = 0; pair < run_pairs; ++pair) {
    whole.at[pair] =
        __builtin_amdgcn_ds_bpermute(4 * (16 * run + lane_token()), static_cast<int>(own.at[pair]));
  }
  return whole;
}

RELUME_DEVICE void multiply_strip(Run (&sums)[rows], const Operand (&left)[rows], const Strip& weights,
                                  int run) {
  using Fragment = Vector<_Float16, 16>;
  RELUME_UNROLLED(int row = 0; row < rows; ++row) {
    const auto tokens = bits_as<Fragment>(whole_run(left[row], run));
    RELUME_UNROLLED(int half = 0; half < 2; ++half) {
      update_half_run(sums[row].pairs + 4 * half, [&](Vector<float, 8> partial) {
        return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(bits_as<Fragment>(weights.at[half]), tokens,
                                                          partial);
      });
    }
  }
}

RELUME_DEVICE void multiply_halves(Run (&sums)[rows], const HalfRun (&left)[rows], const Half* square) {
  RELUME_UNROLLED(int run = 0; run < square_strips; ++run)
  multiply_strip(sums, left, load_strip(square + lane_in_square(), run), run);
}

RELUME_DEVICE void multiply_codes(Run (&sums)[rows], const Operand (&left)[rows], const Code* square) {
  multiply_halves(sums, left, square);
}

}  // namespace relume::gpu::wave
