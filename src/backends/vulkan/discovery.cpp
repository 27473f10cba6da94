#include "backends/vulkan/discovery.hpp"

#include "backends/vulkan/device.hpp"
#include "backends/vulkan/system.hpp"

namespace relume::vulkan::compute {

DeviceList list_devices() try {
  DeviceList list;
  for (const PhysicalDevice& gpu : physical_devices()) {
    DeviceInfo& info = list.devices.emplace_back(describe(gpu));
    info.index = static_cast<int>(list.devices.size()) - 1;
    info.id = fmt::format("vulkan:{}", info.index);
  }
  return list;
} catch (const Failure& failure) {
  return {.why_empty = failure.what()};
}

std::shared_ptr<Device> open_device(const DeviceInfo& usable) {
  return choose_layer(Resources(make_device(physical_devices().at(usable.index))), usable, wave_layers());
}

}  // namespace relume::vulkan::compute
