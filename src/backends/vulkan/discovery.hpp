// What the table of back ends needs. A build without Vulkan's headers or glslang lists no device.
#pragma once

#include "plan/device.hpp"

namespace relume::vulkan::compute {

DeviceList list_devices();
std::shared_ptr<Device> open_device(const DeviceInfo& usable);

}  // namespace relume::vulkan::compute
