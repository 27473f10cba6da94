#pragma once

#include "backends/gpu/wave/tiles.hpp"

// RDNA4: FP8 WMMA. A lane gives eight inputs of its token to each instruction and gets eight outputs back.
namespace relume::gpu::wave {

// Past 448 the conversion gives NaN, unless the wave has set FP16_OVFL in its MODE register. Then finite
// values saturate, which spares a clamp for each.
RELUME_DEVICE void make_conversions_saturate() {
  constexpr int mode_register = 1;
  constexpr int overflow_bit = 23;
  __builtin_amdgcn_s_setreg(mode_register | overflow_bit << 6, 1);
}

template <bool MayOverflow>
RELUME_DEVICE Operand encode(const Run& run) {
  Operand operand;
  RELUME_UNROLLED(int word = 0; word < run_pairs / 2; ++word) {
    const Pair first = run.pairs[2 * word];
    const Pair second = run.pairs[2 * word + 1];
    // Each conversion keeps half of a register. One that is about to die spares the move of a zero.
    const int low = __builtin_amdgcn_cvt_pk_fp8_f32(first.low, first.high, bits_as<int>(first.low), false);
    operand.at[word] = __builtin_amdgcn_cvt_pk_fp8_f32(second.low, second.high, low, true);
  }
  return operand;
}

RELUME_DEVICE Run decode(const Operand& operand) {
  Run run;
  RELUME_UNROLLED(int word = 0; word < run_pairs / 2; ++word) {
    const Vector<float, 2> first = __builtin_amdgcn_cvt_pk_f32_fp8(static_cast<int>(operand.at[word]), false);
    const Vector<float, 2> second = __builtin_amdgcn_cvt_pk_f32_fp8(static_cast<int>(operand.at[word]), true);
    run.pairs[2 * word] = {first.x, first.y};
    run.pairs[2 * word + 1] = {second.x, second.y};
  }
  return run;
}

RELUME_DEVICE ByteRun to_bytes(const Operand& operand) { return operand; }
RELUME_DEVICE Operand from_bytes(const ByteRun& bytes) { return bytes; }

// `Fragment` is half a run, as the instruction in `multiply` takes it.
template <class Fragment, class LeftRun, class Value, class Multiply>
RELUME_DEVICE void multiply_square(Run (&sums)[rows], const LeftRun (&left)[rows], const Value* square,
                                   Multiply multiply) {
  struct Fragments {
    Fragment first, second;
  };
  RELUME_UNROLLED(int half = 0; half < 2; ++half) {
    const Value* row_of_weights = square + (16 * half + lane_token()) * chunk_channels;
    const auto weights = bits_as<Fragments>(load<LeftRun>(row_of_weights + lane_run() * run_channels));
    RELUME_UNROLLED(int row = 0; row < rows; ++row) {
      const auto tokens = bits_as<Fragments>(left[row]);
      update_half_run(sums[row].pairs + 4 * half, [&](Vector<float, 8> partial) {
        return multiply(weights.second, tokens.second, multiply(weights.first, tokens.first, partial));
      });
    }
  }
}

RELUME_DEVICE void multiply_codes(Run (&sums)[rows], const Operand (&left)[rows], const Code* square) {
  using Fragment = Vector<int, 2>;
  multiply_square<Fragment>(
      sums, left, square, [](Fragment weights, Fragment tokens, Vector<float, 8> partial) {
        return __builtin_amdgcn_wmma_f32_16x16x16_fp8_fp8_w32_gfx12(weights, tokens, partial);
      });
}

RELUME_DEVICE void multiply_halves(Run (&sums)[rows], const HalfRun (&left)[rows], const Half* square) {
  using Fragment = Vector<_Float16, 8>;
  multiply_square<Fragment>(
      sums, left, square, [](Fragment weights, Fragment tokens, Vector<float, 8> partial) {
        return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(weights, tokens, partial);
      });
}

}  // namespace relume::gpu::wave
