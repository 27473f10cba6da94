#include "compute/fixture.hpp"

#include "backends/vulkan/discovery.hpp"
#include "backends/vulkan/system.hpp"

namespace relume::test {

void Compute::SetUp() {
  DeviceList found = compute::list_devices();
  std::erase_if(found.devices, [](const DeviceInfo& device) { return !device.unusable.empty(); });
  if (found.devices.empty()) SKIP_OR_FAIL("vulkan", "no Vulkan device: " + found.why_empty);
  info = std::ranges::min(found.devices, {}, &DeviceInfo::is_software);
}

compute::WaveLayer Compute::layer_named(std::string_view name) {
  const std::vector<compute::WaveLayer> layers = compute::wave_layers();
  return *std::ranges::find(layers, name, &compute::WaveLayer::name);
}

compute::WaveLayer Compute::emulated(std::string_view name) {
  return {name, compute::Tier::plain, layer_named(name).family, {}, compute::emulated_shaders()};
}

compute::Resources Compute::open() const {
  return compute::Resources(compute::make_device(compute::physical_devices().at(info.index)));
}

std::shared_ptr<compute::VulkanGpu> Compute::untried(const compute::WaveLayer& layer) const {
  return std::make_shared<compute::VulkanGpu>(open(), info, layer);
}

}  // namespace relume::test
