#pragma once

#include "backends/vulkan/device.hpp"
#include "support/environment.hpp"

namespace relume::vulkan::compute {

std::span<const Shader> emulated_shaders();

}  // namespace relume::vulkan::compute

namespace relume::test {

namespace compute = vulkan::compute;

// On the machine's best Vulkan device.
class Compute : public testing::Test {
 protected:
  void SetUp() override;

  static compute::WaveLayer layer_named(std::string_view name);
  // That wave layer, on instructions that any device can run.
  static compute::WaveLayer emulated(std::string_view name);

  // Without the trials, which take lavapipe a while.
  [[nodiscard]] std::shared_ptr<compute::VulkanGpu> untried(const compute::WaveLayer& layer) const;
  [[nodiscard]] compute::Resources open() const;

  DeviceInfo info;
};

}  // namespace relume::test
