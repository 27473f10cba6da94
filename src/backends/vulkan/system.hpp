// The system's own Vulkan loader, and devices of ours on it.
#pragma once

#include "backends/vulkan/context.hpp"
#include "plan/device.hpp"

namespace relume::vulkan::compute {

// Fails with Fault::no_device and the cause if there is no loader or no driver.
std::vector<PhysicalDevice> physical_devices();

// Without its id.
DeviceInfo describe(const PhysicalDevice& gpu);

// With the features of the best tier that the GPU offers.
Handles make_device(const PhysicalDevice& gpu);

}  // namespace relume::vulkan::compute
