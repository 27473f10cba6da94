#pragma once

#include "backends/gpu/wave/tiles.hpp"

// E4M3 on NVIDIA chips that have it. The conversion saturates by itself.
namespace relume::gpu::wave {

template <Overflow overflow>
RELUME_DEVICE Operand encode(const Run& run) {
  Operand operand;
  RELUME_UNROLLED(int word = 0; word < run_pairs / 2; ++word) {
    asm("{ .reg .b16 low, high;"
        "  cvt.rn.satfinite.e4m3x2.f16x2 low, %1;"
        "  cvt.rn.satfinite.e4m3x2.f16x2 high, %2;"
        "  mov.b32 %0, {low, high}; }"
        : "=r"(operand.at[word])
        : "r"(run.pairs[2 * word].bits), "r"(run.pairs[2 * word + 1].bits));
  }
  return operand;
}

RELUME_DEVICE Run decode(const Operand& operand) {
  Run run;
  RELUME_UNROLLED(int word = 0; word < run_pairs / 2; ++word) {
    asm("{ .reg .b16 low, high;"
        "  mov.b32 {low, high}, %2;"
        "  cvt.rn.f16x2.e4m3x2 %0, low;"
        "  cvt.rn.f16x2.e4m3x2 %1, high; }"
        : "=r"(run.pairs[2 * word].bits), "=r"(run.pairs[2 * word + 1].bits)
        : "r"(operand.at[word]));
  }
  return run;
}

RELUME_DEVICE ByteRun to_bytes(const Operand& operand) { return operand; }
RELUME_DEVICE Operand from_bytes(const ByteRun& bytes) { return bytes; }

}  // namespace relume::gpu::wave
