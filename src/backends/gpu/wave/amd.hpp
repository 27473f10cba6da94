#pragma once

#include "backends/gpu/wave/lanes.hpp"
#include "numerics/nonlinear.hpp"

// Threads and arithmetic on both Radeon families. Sums are binary32. Products are transposed, with the
// weights on the left, so that a lane's results are channels of one token.
namespace relume::gpu::wave {

template <class Value, int Count>
using Vector = Value __attribute__((ext_vector_type(Count)));

RELUME_DEVICE int thread_index() { return static_cast<int>(__builtin_amdgcn_workitem_id_x()); }
RELUME_DEVICE int group_x() { return static_cast<int>(__builtin_amdgcn_workgroup_id_x()); }
RELUME_DEVICE int group_y() { return static_cast<int>(__builtin_amdgcn_workgroup_id_y()); }
RELUME_DEVICE int lane() { return thread_index() & (wave_lanes - 1); }
RELUME_DEVICE int lane_token() { return thread_index() & 15; }
RELUME_DEVICE int lane_run() { return lane() >> 4; }

// Tells the compiler that all lanes have the same value.
RELUME_DEVICE int uniform(int value) { return __builtin_amdgcn_readfirstlane(value); }

// The barrier alone does not wait for stores to LDS.
RELUME_DEVICE void sync_workgroup() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
}

// The compiler moves no instruction across this.
RELUME_DEVICE void keep_order() { __builtin_amdgcn_sched_barrier(0); }

// Loads and stores can add a lane's offset to a scalar address by themselves. Seeing both, the compiler would
// add them first, and then pay for each later step in vector instructions.
RELUME_DEVICE void* add_at_access(const void* common, std::uint32_t& own) {
  hide(own);
  return hidden_address(common) + own;
}

// A lane's place in the first of several planes. `in(base + n)` is the place n bytes on, for an n that lanes
// share.
struct LaneAddress {
  std::uint8_t* base;
  mutable std::uint32_t offset;

  RELUME_DEVICE void* in(const std::uint8_t* moved_base) const { return add_at_access(moved_base, offset); }
};

// Each hexadecimal digit of `picks` chooses a byte: 0 to 3 from `low`, 4 to 7 from `high`.
RELUME_DEVICE std::uint32_t pick_bytes(std::uint32_t low, std::uint32_t high, std::uint32_t picks) {
  const std::uint32_t spread =
      (picks & 0xF) | (picks & 0xF0) << 4 | (picks & 0xF00) << 8 | (picks & 0xF000) << 12;
  return __builtin_amdgcn_perm(high, low, spread);
}

// In each half of a word, moves bits 14 to 8 down by one.
RELUME_DEVICE std::uint32_t lower_below_signs(std::uint32_t word) {
  return bits_as<std::uint32_t>(bits_as<Vector<std::int16_t, 2>>(word) >> 1) & 0xBF80BF80;
}

// From the lane that holds the token's other run. Allowing it to be inactive spares a move.
RELUME_DEVICE std::uint32_t from_other_run(std::uint32_t value) {
  return __builtin_amdgcn_permlanex16(value, value, 0x76543210, 0xFEDCBA98, true, false);
}

template <int TokenMask>
RELUME_DEVICE float from_token(float value) {
  constexpr int row_xmask = 0x160;
  return bits_as<float>(
      __builtin_amdgcn_update_dpp(0, bits_as<int>(value), row_xmask + TokenMask, 0xF, 0xF, true));
}

RELUME_DEVICE float reciprocal(float value) { return __builtin_amdgcn_rcpf(value); }
RELUME_DEVICE float reciprocal_root(float value) { return __builtin_amdgcn_rsqf(value); }

// Two neighbouring channels of a token.
struct Pair {
  float low;
  float high;

  Pair() = default;
  RELUME_DEVICE explicit Pair(float both) : low(both), high(both) {}
  RELUME_DEVICE Pair(float first, float second) : low(first), high(second) {}
};

RELUME_DEVICE Pair operator+(Pair left, Pair right) { return {left.low + right.low, left.high + right.high}; }
RELUME_DEVICE Pair operator*(Pair left, Pair right) { return {left.low * right.low, left.high * right.high}; }
RELUME_DEVICE Pair magnitude(Pair value) { return {__builtin_fabsf(value.low), __builtin_fabsf(value.high)}; }

RELUME_DEVICE Pair fused_multiply_add(Pair left, Pair right, Pair addend) {
  return {__builtin_fmaf(left.low, right.low, addend.low),
          __builtin_fmaf(left.high, right.high, addend.high)};
}

RELUME_DEVICE Pair clamp_magnitude(Pair value, Pair limit) {
  return {__builtin_amdgcn_fmed3f(value.low, -limit.low, limit.low),
          __builtin_amdgcn_fmed3f(value.high, -limit.high, limit.high)};
}

// And without infinities, which RDNA4 would convert to NaN.
RELUME_DEVICE Pair without_nan(Pair value) {
  constexpr float largest_half = 65504;
  const auto or_zero = [](float one) { return __builtin_isnan(one) ? 0.0F : one; };
  return clamp_magnitude({or_zero(value.low), or_zero(value.high)}, Pair(largest_half));
}

// Sums of E4M3 products cannot overflow binary32, so there is nothing to guard against.
RELUME_DEVICE Pair activation_of(Pair value) { return activation(value); }

// Two products issue together only from registers of different banks, which neighbours are.
RELUME_DEVICE Pair to_factors(float factor) {
  Vector<float, 2> both = factor;
  hide(both);
  return {both.x, both.y};
}
RELUME_DEVICE Pair factors_for_length(float length, float squares) {
  return to_factors(length * reciprocal_root(squares + 1e-30F));
}

// The function of numerics/nonlinear.hpp without leaving binary32: beside 8192, a float's last place is
// that of a half beside 1, so the multiply-add rounds as it should. The shift turns the rest of `moved`
// into the difference between the two formats' exponents.
template <class Form>
RELUME_DEVICE Pair exponential_of(Pair score) {
  constexpr float moved = 8192 - 1 + (127.0F - 15) / (1 << Form::shift);
  const auto one = [](float value) {
    const float line = __builtin_amdgcn_fmed3f(__builtin_fmaf(value, Form::slope, Form::offset + moved),
                                               Form::lowest + moved, Form::highest + moved);
    return bits_as<float>(bits_as<std::uint32_t>(line) << (13 + Form::shift));
  };
  return {one(score.low), one(score.high)};
}

struct HalfPair {
  std::uint32_t bits;

  HalfPair() = default;
  RELUME_DEVICE explicit HalfPair(Vector<_Float16, 2> values) : bits(bits_as<std::uint32_t>(values)) {}
  RELUME_DEVICE explicit HalfPair(float both) : HalfPair(Vector<_Float16, 2>(static_cast<_Float16>(both))) {}
  RELUME_DEVICE static HalfPair from_bits(std::uint32_t bits) { return bits_as<HalfPair>(bits); }
  [[nodiscard]] RELUME_DEVICE Vector<_Float16, 2> values() const {
    return bits_as<Vector<_Float16, 2>>(bits);
  }
};

RELUME_DEVICE HalfPair operator*(HalfPair left, HalfPair right) {
  return HalfPair(left.values() * right.values());
}

RELUME_DEVICE HalfPair minimum(HalfPair left, HalfPair right) {
  return HalfPair(__builtin_elementwise_min(left.values(), right.values()));
}

RELUME_DEVICE HalfPair maximum(HalfPair left, HalfPair right) {
  return HalfPair(__builtin_elementwise_max(left.values(), right.values()));
}

// Compared as integers, they need no instruction to quiet a signalling NaN first.
RELUME_DEVICE HalfPair maximum_of_unsigned(HalfPair left, HalfPair right) {
  using Bits = Vector<std::uint16_t, 2>;
  return bits_as<HalfPair>(__builtin_elementwise_max(bits_as<Bits>(left), bits_as<Bits>(right)));
}

RELUME_DEVICE HalfPair fused_multiply_add(HalfPair left, HalfPair right, HalfPair addend) {
  return HalfPair(__builtin_elementwise_fma(left.values(), right.values(), addend.values()));
}

RELUME_DEVICE HalfPair to_half_pair(Pair value) {
  return HalfPair(Vector<_Float16, 2>{static_cast<_Float16>(value.low), static_cast<_Float16>(value.high)});
}

// From each lane's share of its tokens' sums, the whole sums.
RELUME_DEVICE void sum_across_runs(const Pair (&shares)[rows], float (&totals)[rows]) {
  RELUME_UNROLLED(int row = 0; row < rows; ++row) {
    const float share = shares[row].low + shares[row].high;
    totals[row] = share + bits_as<float>(from_other_run(bits_as<std::uint32_t>(share)));
  }
}

// Gives each token of a window the sum of its 2 x 2 square. A wave's row of tokens is two rows of the window.
RELUME_DEVICE void sum_across_squares(Pair (&values)[rows]) {
  RELUME_UNROLLED(Pair & value : values) {
    value = value + Pair(from_token<1>(value.low), from_token<1>(value.high));
    value = value + Pair(from_token<window_side>(value.low), from_token<window_side>(value.high));
  }
}

// A WMMA fills half a run of sums.
template <class Multiply>
RELUME_DEVICE void update_half_run(Pair* pairs, Multiply multiply) {
  Vector<float, 8> sums;
  RELUME_UNROLLED(int pair = 0; pair < 4; ++pair) {
    sums[2 * pair] = pairs[pair].low;
    sums[2 * pair + 1] = pairs[pair].high;
  }
  sums = multiply(sums);
  RELUME_UNROLLED(int pair = 0; pair < 4; ++pair) pairs[pair] = {sums[2 * pair], sums[2 * pair + 1]};
}

}  // namespace relume::gpu::wave
