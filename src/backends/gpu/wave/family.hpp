#pragma once

namespace relume::gpu {

// Chips that share a matrix instruction, and with it a wave layer and a weight layout.
enum class Family {
  ampere,  // sm_80, sm_86: FP16 mma on E4M3 values
  ada,     // sm_89, sm_120: FP8 mma
  hopper,  // sm_90: FP8 wgmma
  rdna3,   // gfx11: FP16 WMMA on E4M3 values
  rdna4,   // gfx12: FP8 WMMA
  // Only through Vulkan.
  nvidia_halves,  // any of NVIDIA's chips with FP16 mma
  nvidia_plain,   // any without
  rdna4_halves,   // gfx12 under a driver without FP8
  plain,          // no matrix instruction
};

constexpr bool is_radeon(Family family) {
  return family == Family::rdna3 || family == Family::rdna4 || family == Family::rdna4_halves;
}

constexpr bool is_nvidia_through_vulkan(Family family) {
  return family == Family::nvidia_halves || family == Family::nvidia_plain;
}

}  // namespace relume::gpu
