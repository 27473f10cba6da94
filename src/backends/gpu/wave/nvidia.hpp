#pragma once

#include "backends/gpu/wave/lanes.hpp"
#include "numerics/nonlinear.hpp"

// Threads and arithmetic on every NVIDIA chip. Sums are halves, as in the exact arithmetic: that is two
// channels to an instruction and a register, and twice the matrix rate on GeForce cards.
namespace relume::gpu::wave {

inline constexpr unsigned all_lanes = 0xFFFFFFFF;

RELUME_DEVICE int thread_index() { return static_cast<int>(threadIdx.x); }
RELUME_DEVICE int group_x() { return static_cast<int>(blockIdx.x); }
RELUME_DEVICE int group_y() { return static_cast<int>(blockIdx.y); }
RELUME_DEVICE int lane() { return static_cast<int>(threadIdx.x % wave_lanes); }
RELUME_DEVICE int lane_token() { return static_cast<int>(threadIdx.x % wave_lanes / 4); }
RELUME_DEVICE int lane_run() { return static_cast<int>(threadIdx.x % 4); }

// Tells the compiler that all lanes have the same value.
RELUME_DEVICE int uniform(int value) { return __shfl_sync(all_lanes, value, 0); }
RELUME_DEVICE void sync_workgroup() { __syncthreads(); }

// Each hexadecimal digit of `picks` chooses a byte: 0 to 3 from `low`, 4 to 7 from `high`.
RELUME_DEVICE std::uint32_t pick_bytes(std::uint32_t low, std::uint32_t high, std::uint32_t picks) {
  return __byte_perm(low, high, picks);
}

// A lane's place in the first of several planes. `in(base + n)` is the place n bytes on, for an n that lanes
// share.
struct LaneAddress {
  std::uint8_t* base;

  LaneAddress() = default;
  RELUME_DEVICE LaneAddress(std::uint8_t* plane, std::uint32_t offset) : base(plane + offset) {}
  RELUME_DEVICE static void* in(std::uint8_t* moved_base) { return moved_base; }
};

// In each half of a word, moves bits 14 to 8 down by one.
RELUME_DEVICE std::uint32_t lower_below_signs(std::uint32_t word) {
  return (word >> 1 & 0x3F803F80) | (word & 0x80008000);
}

RELUME_DEVICE float reciprocal(float value) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}

RELUME_DEVICE float reciprocal_root(float value) {
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}

// Two neighbouring channels of a token.
struct Pair {
  std::uint32_t bits;

  Pair() = default;
  RELUME_DEVICE explicit Pair(float both) { asm("cvt.rn.f16x2.f32 %0, %1, %1;" : "=r"(bits) : "f"(both)); }
  RELUME_DEVICE static Pair from_bits(std::uint32_t bits) { return bits_as<Pair>(bits); }
};
using HalfPair = Pair;

#define RELUME_PAIR_FUNCTION(name, instruction)                          \
  RELUME_DEVICE Pair name(Pair left, Pair right) {                       \
    asm(instruction " %0, %0, %1;" : "+r"(left.bits) : "r"(right.bits)); \
    return left;                                                         \
  }
RELUME_PAIR_FUNCTION(operator+, "add.rn.f16x2")
RELUME_PAIR_FUNCTION(operator*, "mul.rn.f16x2")
RELUME_PAIR_FUNCTION(minimum, "min.f16x2")
RELUME_PAIR_FUNCTION(maximum, "max.f16x2")
RELUME_PAIR_FUNCTION(maximum_of_unsigned, "max.f16x2")
#if __CUDA_ARCH__ >= 860
RELUME_PAIR_FUNCTION(clamp_magnitude, "min.xorsign.abs.f16x2")
#else
RELUME_DEVICE Pair clamp_magnitude(Pair value, Pair limit) {
  return minimum(maximum(value, Pair::from_bits(limit.bits ^ 0x80008000)), limit);
}
#endif
#undef RELUME_PAIR_FUNCTION

RELUME_DEVICE Pair fused_multiply_add(Pair left, Pair right, Pair addend) {
  asm("fma.rn.f16x2 %0, %1, %2, %0;" : "+r"(addend.bits) : "r"(left.bits), "r"(right.bits));
  return addend;
}

// Between 0 and 1, with 0 for NaN.
RELUME_DEVICE Pair saturated_multiply_add(Pair left, Pair right, Pair addend) {
  asm("fma.rn.sat.f16x2 %0, %1, %2, %0;" : "+r"(addend.bits) : "r"(left.bits), "r"(right.bits));
  return addend;
}

RELUME_DEVICE Pair positive_part_of_product(Pair left, Pair right) {
  asm("fma.rn.relu.f16x2 %0, %0, %1, %2;" : "+r"(left.bits) : "r"(right.bits), "r"(0));
  return left;
}

RELUME_DEVICE Pair operator-(Pair value) {
  asm("neg.f16x2 %0, %0;" : "+r"(value.bits));
  return value;
}

RELUME_DEVICE Pair magnitude(Pair value) {
  asm("abs.f16x2 %0, %0;" : "+r"(value.bits));
  return value;
}

RELUME_DEVICE Pair without_nan(Pair value) {
  std::uint32_t is_number;
  asm("set.num.u32.f16x2 %0, %1, %1;" : "=r"(is_number) : "r"(value.bits));
  return Pair::from_bits(value.bits & is_number);
}

// The polynomial of numerics/nonlinear.hpp as max(gain x, 0) - |x| t², where t = root max(1 - |x| / 4, 0).
// Its clamps are then free saturations, which also keep a sum that has overflowed from giving NaN.
RELUME_DEVICE Pair activation_of(Pair x) {
  constexpr float gain = 229.0F / 128;
  constexpr float root = 1937.0F / 2048;  // of half the gain
  const Pair t = saturated_multiply_add(magnitude(x), Pair(-root / 4), Pair(root));
  const Pair dip = saturated_multiply_add(magnitude(x), t, Pair(0.0F));
  return fused_multiply_add(-dip, t, positive_part_of_product(x, Pair(gain)));
}

RELUME_DEVICE Pair to_factors(float factor) { return Pair(factor); }

// What brings a vector to a length. It is neither zero nor infinite, so that it makes no NaN of a sum that
// has overflowed or is zero.
RELUME_DEVICE Pair factors_for_length(float length, float squares) {
  Pair both;
  asm("cvt.rn.satfinite.f16x2.f32 %0, %1, %1;"
      : "=r"(both.bits)
      : "f"(fmaf(length, reciprocal_root(squares), 0x1p-24F)));
  return both;
}

// Bit for bit the function of numerics/nonlinear.hpp. The line is halved and moved until it ends at 1,
// which leaves its rounding as it is and makes the upper clamp a free saturation.
template <class Form>
RELUME_DEVICE Pair exponential_of(Pair score) {
  constexpr float moved = 2 - Form::highest;
  Pair line = saturated_multiply_add(score, Pair(Form::slope / 2), Pair((Form::offset + moved) / 2));
  line = maximum(line, Pair((Form::lowest + moved) / 2));
  constexpr std::uint32_t no_fraction = (0x3800 + static_cast<std::uint32_t>(moved * 1024)) * 0x10001;
  return Pair::from_bits((line.bits - no_fraction) << Form::shift);
}

RELUME_DEVICE HalfPair to_half_pair(Pair value) { return value; }

RELUME_DEVICE Pair from_lane(Pair value, int lane_mask) {
  return Pair::from_bits(__shfl_xor_sync(all_lanes, value.bits, lane_mask));
}

// From each lane's share of its tokens' sums, the whole sums. Two tokens travel in one register.
RELUME_DEVICE void sum_across_runs(const Pair (&shares)[rows], float (&totals)[rows]) {
  RELUME_UNROLLED(int row = 0; row < rows; row += 2) {
    Pair both = Pair::from_bits(pick_bytes(shares[row].bits, shares[row + 1].bits, 0x5410)) +
                Pair::from_bits(pick_bytes(shares[row].bits, shares[row + 1].bits, 0x7632));
    both = both + from_lane(both, 1);
    both = both + from_lane(both, 2);
    asm("{ .reg .f16 low, high; mov.b32 {low, high}, %2; cvt.f32.f16 %0, low; cvt.f32.f16 %1, high; }"
        : "=f"(totals[row]), "=f"(totals[row + 1])
        : "r"(both.bits));
  }
}

// Gives each token of a window the sum of its 2 x 2 square. A cell is the top or the bottom of one.
RELUME_DEVICE void sum_across_squares(Pair (&values)[rows]) {
  RELUME_UNROLLED(int row = 0; row < rows; row += 2) {
    const Pair side = values[row] + values[row + 1];
    values[row] = values[row + 1] = side + from_lane(side, 16);
  }
}

}  // namespace relume::gpu::wave
