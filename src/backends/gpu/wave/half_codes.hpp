#pragma once

#include "backends/gpu/wave/tiles.hpp"

// E4M3 on chips without FP8. Halves hold every E4M3 value exactly, so operands are halves.
namespace relume::gpu::wave {

// Adding 192 times the value's power of two pushes all but three fraction bits out.
RELUME_DEVICE HalfPair round_to_e4m3(HalfPair value) {
  const HalfPair power = maximum_of_unsigned(HalfPair::from_bits(value.bits & 0x7C007C00), HalfPair(0x1p-6F));
  return fused_multiply_add(power, HalfPair(-192.0F), fused_multiply_add(power, HalfPair(192.0F), value));
}

// Divided by 256, an E4M3 value has its code in bits 15 and 13 to 7 of the half, subnormals included.
RELUME_DEVICE ByteRun to_bytes(const Operand& operand) {
  const auto in_high_bytes = [](std::uint32_t halves) {
    const std::uint32_t scaled = (HalfPair::from_bits(halves) * HalfPair(1.0F / 256)).bits;
    return scaled << 1 | (scaled & 0x80008000);
  };
  ByteRun bytes;
  RELUME_UNROLLED(int word = 0; word < run_pairs / 2; ++word) {
    bytes.at[word] =
        pick_bytes(in_high_bytes(operand.at[2 * word]), in_high_bytes(operand.at[2 * word + 1]), 0x7531);
  }
  return bytes;
}

RELUME_DEVICE Operand from_bytes(const ByteRun& bytes) {
  Operand operand;
  RELUME_UNROLLED(int pair = 0; pair < run_pairs; ++pair) {
    const std::uint32_t high = pick_bytes(bytes.at[pair / 2], 0, pair % 2 == 0 ? 0x1404 : 0x3424);
    operand.at[pair] = (HalfPair::from_bits(lower_below_signs(high)) * HalfPair(256.0F)).bits;
  }
  return operand;
}

}  // namespace relume::gpu::wave
