#pragma once

#include <array>
#include <cstddef>

#include "backends/cpu/weights.hpp"
#include "plan/plan.hpp"

// What simd/ offers. It is compiled once for each instruction set, and starts no threads.
namespace relume::cpu {

struct Job {
  const Step& step;
  const PackedBlock& weights;
  std::byte* arena;
};

// Level 6 has too few tokens to keep all cores busy, so its tiles of 64 tokens are also cut into slices of
// channels, one for each head. A stage may start when all slices of all tiles have finished the one before.
enum class GlobalStage { load, expand, contract, project, attend, output };
inline constexpr std::array global_stages{GlobalStage::load,    GlobalStage::expand, GlobalStage::contract,
                                          GlobalStage::project, GlobalStage::attend, GlobalStage::output};

struct Kernels {
  PanelShape panel_shape;

  // A whole step for the window with this corner. Each thread needs a workspace of its own.
  std::size_t workspace_bytes;
  void (*run_window)(const Job& job, int left, int top, std::byte* workspace);

  // All threads share the tiles.
  std::size_t tile_bytes;
  void (*run_global)(const Job& job, GlobalStage stage, int tile, int slice, std::byte* tiles);
};

extern const Kernels baseline_kernels;  // SSSE3 on x86, elsewhere whatever the compiler's flags allow
#if defined(__x86_64__)
extern const Kernels avx2_kernels;
extern const Kernels avx512_kernels;
extern const Kernels avx512_bf16_kernels;
extern const Kernels amx_kernels;
#endif

// A device that runs these kernels, whether or not the processor can.
std::shared_ptr<Device> make_device(std::string_view instruction_set, const Kernels& kernels);

}  // namespace relume::cpu
