#include "standin/fibers/product.hpp"

#include <cstring>
#include <vector>

namespace relume::emulation {
namespace {

using Sums = float __attribute__((vector_size(sums_in_a_lane * sizeof(float))));

std::vector<float> value_of_each_code(Wmma wmma) {
  std::vector<float> values(std::size_t{1} << element_bits(wmma));
  for (std::uint32_t code = 0; code < values.size(); ++code) values[code] = operand_value(wmma, &code, 0);
  return values;
}

template <Wmma wmma>
bool multiply(const std::array<LaneOperands, wave_size>& lanes) {
  using Code = std::conditional_t<element_bits(wmma) == 8, std::uint8_t, std::uint16_t>;
  constexpr int elements = elements_in_a_lane(wmma);
  constexpr int halves = 16 / elements;
  constexpr std::size_t bytes = elements * sizeof(Code);
  static const std::vector<float> values = value_of_each_code(wmma);

  for (int lane = 16 * halves; lane < wave_size; ++lane) {
    if (std::memcmp(lanes[lane].a, lanes[lane - 16].a, bytes) != 0) return false;
    if (std::memcmp(lanes[lane].b, lanes[lane - 16].b, bytes) != 0) return false;
  }

  const auto decode = [](const std::uint32_t* registers, int half, auto store) {
    Code codes[elements];
    std::memcpy(codes, registers, bytes);
    for (int element = 0; element < elements; ++element) {
      store(operand_depth(wmma, half, element), values[codes[element]]);
    }
  };
  alignas(Sums) float a[2][16][sums_in_a_lane];  // [half of the wave that sums the row][depth][sum]
  float b[16][16];                               // [column][depth]
  for (int half = 0; half < halves; ++half) {
    for (int i = 0; i < 16; ++i) {
      const int row = sum_row(wmma, i / 8, i % 8);
      decode(lanes[16 * half + row].a, half, [&](int depth, float value) { a[i / 8][depth][i % 8] = value; });
      decode(lanes[16 * half + i].b, half, [&](int depth, float value) { b[i][depth] = value; });
    }
  }

  constexpr int together = 8;  // independent sums hide the latency
  for (int first = 0; first < wave_size; first += together) {
    Sums sums[together];
    for (int i = 0; i < together; ++i) std::memcpy(&sums[i], lanes[first + i].sums, sizeof(Sums));
    for (int depth = 0; depth < 16; ++depth) {
      Sums rows;
      std::memcpy(&rows, a[first / 16][depth], sizeof rows);
      for (int i = 0; i < together; ++i) sums[i] += rows * b[first % 16 + i][depth];
    }
    for (int i = 0; i < together; ++i) std::memcpy(lanes[first + i].sums, &sums[i], sizeof(Sums));
  }
  return true;
}

}  // namespace

bool multiply_wave(Wmma wmma, const std::array<LaneOperands, wave_size>& lanes) {
  if (wmma == Wmma::gfx11_f16) return multiply<Wmma::gfx11_f16>(lanes);
  if (wmma == Wmma::gfx12_f16) return multiply<Wmma::gfx12_f16>(lanes);
  return multiply<Wmma::gfx12_fp8>(lanes);
}

}  // namespace relume::emulation
