#pragma once

// What stages/ offers. It is compiled for AVX2 with BMI2 and F16C, and so may include nothing that other
// code shares.
namespace relume::cpu {

struct StageRow {
  const char* kernel;
  void (*run)(const void* stage, int y, int width);
};

extern const StageRow avx2_stage_rows[];  // up to one without a kernel

}  // namespace relume::cpu
