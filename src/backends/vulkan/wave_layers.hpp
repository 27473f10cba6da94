#pragma once

#include "backends/gpu/runtime/gpu.hpp"
#include "backends/vulkan/pipelines.hpp"

namespace relume::vulkan::compute {

struct Element {
  int row, column;
  friend bool operator==(Element, Element) = default;
};

// Where a wave layer expects the elements of its square matrices.
struct LaneLayout {
  int side = 0;  // 0 without matrices
  int lanes = 0;
  bool has_wide_sums = false;
  int operand_elements = 8;  // in a lane
  Element (*sums)(int lane, int element) = nullptr;
  // Which row of A, and which column of B, an element belongs to. Along the other side any order will do, if
  // A and B share it.
  int (*row_of_a)(int lane, int element) = nullptr;
  int (*column_of_b)(int lane, int element) = nullptr;
  int (*run)(int lane,
             int element) = nullptr;  // elements that agree in this must have one place in that order
};

// One build of the network's shaders.
struct WaveLayer {
  std::string_view name;
  Tier tier;
  gpu::Family family;  // by which the weights are packed
  LaneLayout layout;
  std::span<const Shader> shaders;

  [[nodiscard]] const Shader* shader(std::string_view source) const {
    return find_shader(shaders, fmt::format("{}/{}", name, source));
  }
};

// The best first.
std::vector<WaveLayer> wave_layers();

PipelineForm pipeline_form(const WaveLayer& layer, const gpu::KernelForm& kernel, bool is_software);

}  // namespace relume::vulkan::compute
