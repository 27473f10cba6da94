// The way to the next layer down for the calls that the layer, and the pass inside it, make by themselves.
#pragma once

#include "base/vulkan.hpp"

namespace relume::vulkan {

inline constexpr const char* list_matrices_name = "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR";

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL find_own_instance_call(VkInstance instance, const char* name);
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL find_own_device_call(VkDevice device, const char* name);

// For a call that uses a queue, one that takes the shared queue's lock first. Null for any other.
PFN_vkVoidFunction locking_call(std::string_view name);

}  // namespace relume::vulkan
