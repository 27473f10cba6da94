#pragma once

#include <cstdint>

#include "numerics/e4m3.hpp"
#include "numerics/half.hpp"

// Where the 16 x 16 x 16 matrix instructions keep their operands. Lane 16 * half + r holds elements of A's
// row r, of B's column r, and of column r of the sums.
namespace relume::emulation {

enum class Wmma { gfx11_f16, gfx12_f16, gfx12_fp8 };

inline constexpr int wave_size = 32;
inline constexpr int sums_in_a_lane = 8;

RELUME_PORTABLE constexpr int element_bits(Wmma wmma) { return wmma == Wmma::gfx12_fp8 ? 8 : 16; }
RELUME_PORTABLE constexpr int elements_in_a_lane(Wmma wmma) { return wmma == Wmma::gfx11_f16 ? 16 : 8; }
RELUME_PORTABLE constexpr int operand_registers(Wmma wmma) {
  return elements_in_a_lane(wmma) * element_bits(wmma) / 32;
}

// The summed index of an element of A or B.
RELUME_PORTABLE constexpr int operand_depth(Wmma wmma, int half, int element) {
  if (wmma == Wmma::gfx11_f16) return element;
  if (wmma == Wmma::gfx12_f16) return element / 4 * 8 + 4 * half + element % 4;
  return 8 * half + element;
}

RELUME_PORTABLE constexpr int sum_row(Wmma wmma, int half, int element) {
  return wmma == Wmma::gfx11_f16 ? 2 * element + half : 8 * half + element;
}

// Unlike our own E4M3, the hardware's has NaN.
RELUME_PORTABLE float from_fp8(std::uint32_t code) {
  return (code & 0x7FU) == 0x7FU ? __builtin_nanf("") : to_float(E4m3{static_cast<std::uint8_t>(code)});
}

// What rounds to more than 448 becomes NaN. In the saturating mode, only infinity does.
RELUME_PORTABLE std::uint32_t to_fp8(float value, bool saturating) {
  if (__builtin_fabsf(value) <= (saturating ? __FLT_MAX__ : 464.0F)) return to_e4m3(value).bits;
  return (bits_as<std::uint32_t>(value) >> 24 & 0x80U) | 0x7FU;
}

RELUME_PORTABLE float operand_value(Wmma wmma, const std::uint32_t* registers, int element) {
  const int first_bit = element * element_bits(wmma);
  const std::uint32_t bits = registers[first_bit / 32] >> first_bit % 32;
  return wmma == Wmma::gfx12_fp8 ? from_fp8(bits & 0xFFU) : to_float(Half{static_cast<std::uint16_t>(bits)});
}

// sums += A B, made of `read_lane(value, source)`, which every lane of the wave calls together.
template <Wmma wmma, class ReadLane>
RELUME_PORTABLE void multiply_by_shuffles(const std::uint32_t* a, const std::uint32_t* b, float* sums,
                                          int lane, ReadLane read_lane) {
  constexpr int registers = operand_registers(wmma);
  // On gfx11 each half of the wave has the whole of both operands. On gfx12 it has half the depth.
  constexpr int halves = 16 / elements_in_a_lane(wmma);
  for (int step = 0; step < halves; ++step) {
    const int half = halves == 1 ? lane / 16 : step;
    std::uint32_t column[registers];
    for (int i = 0; i < registers; ++i) column[i] = read_lane(b[i], 16 * half + lane % 16);
    for (int sum = 0; sum < sums_in_a_lane; ++sum) {
      std::uint32_t row[registers];
      for (int i = 0; i < registers; ++i) row[i] = read_lane(a[i], 16 * half + sum_row(wmma, lane / 16, sum));
      for (int element = 0; element < elements_in_a_lane(wmma); ++element) {
        sums[sum] += operand_value(wmma, row, element) * operand_value(wmma, column, element);
      }
    }
  }
}

}  // namespace relume::emulation
