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

template <Overflow overflow>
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

// A lane's weights of a square, for each half of the sums.
template <class Inputs>
struct LaneWeights {
  Inputs at[2];
};
inline constexpr int square_strips = 1;
using Strip = LaneWeights<Operand>;

RELUME_DEVICE int lane_in_square() { return lane_token() * chunk_channels + lane_run() * run_channels; }

template <class Inputs = Operand, class Value>
RELUME_DEVICE LaneWeights<Inputs> load_strip(const Value* own, int /*strip*/ = 0) {
  return {{load<Inputs>(own), load<Inputs>(own + 16 * chunk_channels)}};
}

// `Fragment` is half a run, as the instruction in `multiply` takes it.
template <class Fragment, class Inputs, class Multiply>
RELUME_DEVICE void multiply_square(Run (&sums)[rows], const Inputs (&left)[rows],
                                   const LaneWeights<Inputs>& square, Multiply multiply) {
  struct Fragments {
    Fragment first, second;
  };
  RELUME_UNROLLED(int half = 0; half < 2; ++half) {
    const auto weights = bits_as<Fragments>(square.at[half]);
    RELUME_UNROLLED(int row = 0; row < rows; ++row) {
      const auto tokens = bits_as<Fragments>(left[row]);
      update_half_run(sums[row].pairs + 4 * half, [&](Vector<float, 8> partial) {
        return multiply(weights.second, tokens.second, multiply(weights.first, tokens.first, partial));
      });
    }
  }
}

RELUME_DEVICE void multiply_strip(Run (&sums)[rows], const Operand (&left)[rows], const Strip& square,
                                  int /*strip*/ = 0) {
  using Fragment = Vector<int, 2>;
  multiply_square<Fragment>(
      sums, left, square, [](Fragment weights, Fragment tokens, Vector<float, 8> partial) {
        return __builtin_amdgcn_wmma_f32_16x16x16_fp8_fp8_w32_gfx12(weights, tokens, partial);
      });
}

RELUME_DEVICE void multiply_codes(Run (&sums)[rows], const Operand (&left)[rows], const Code* square) {
  multiply_strip(sums, left, load_strip(square + lane_in_square()));
}

RELUME_DEVICE void multiply_halves(Run (&sums)[rows], const HalfRun (&left)[rows], const Half* square) {
  using Fragment = Vector<_Float16, 8>;
  multiply_square<Fragment>(sums, left, load_strip<HalfRun>(square + lane_in_square()),
                            [](Fragment weights, Fragment tokens, Vector<float, 8> partial) {
                              return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(weights, tokens,
                                                                                      partial);
                            });
}

}  // namespace relume::gpu::wave
