#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/vulkan.hpp"

namespace relume::vulkan::compute {

struct Shader {
  std::string_view name;  // "frame_begin", "rdna3/dense"
  std::span<const std::uint32_t> code;
};

std::span<const Shader> embedded_shaders();

// Null if the build left it out.
const Shader* find_shader(std::span<const Shader> shaders, std::string_view name);

// Takes out the float controls that the device lacks.
void fit_float_controls(std::vector<std::uint32_t>& code,
                        const VkPhysicalDeviceFloatControlsProperties& offered);

// Keeps the driver from fusing or reordering arithmetic, as -ffp-contract=off does for the C++. Otherwise
// `a * b - a * b` need not be zero, and a pixel that nothing changes would not keep its bits.
void forbid_contraction(std::vector<std::uint32_t>& code);

}  // namespace relume::vulkan::compute
