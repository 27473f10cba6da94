#pragma once

// Both offer multiply(), multiply_by_keys() after arrange_keys(), and multiply_by_values(), to a thread that
// holds a ProductUnit.
#if defined(RELUME_SIMD_AMX)
#include "backends/cpu/simd/amx_products.hpp"
#else
#include "backends/cpu/simd/vector_products.hpp"
#endif

RELUME_SIMD_BEGIN
namespace relume::cpu::RELUME_SIMD_NAMESPACE {

// For the lift and the head, whose operands are not E4M3. The matrix is [input][output].
[[gnu::flatten]] inline void multiply_floats(const float* matrix, const Row* x, int inputs, int outputs,
                                             Row* result) {
  constexpr int group = 4;
  constexpr int vectors = 2;
  for (int token = 0; token < tile_tokens; token += vectors * lane_count) {
    for (int first = 0; first < outputs; first += group) {
      const auto place = [=](int i) { return Place{first + i / vectors, token + i % vectors * lane_count}; };
      Lanes sums[group * vectors];
      for (Lanes& sum : sums) sum = Lanes(0.0F);
      for (int input = 0; input < inputs; ++input) {
        for (int i = 0; i < group * vectors; ++i) {
          sums[i] = fused_multiply_add(load(x, {input, place(i).token}),
                                       Lanes(matrix[input * outputs + place(i).channel]), sums[i]);
        }
      }
      for (int i = 0; i < group * vectors; ++i) store(sums[i], result, place(i));
    }
  }
}

}  // namespace relume::cpu::RELUME_SIMD_NAMESPACE
RELUME_SIMD_END
