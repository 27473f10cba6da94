#include "vulkan/gpu.hpp"

#include <algorithm>
#include <span>
#include <string_view>

namespace relume::vulkan {
namespace {

bool contains(std::span<const char* const> names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

relume_device_identity identify(const InstanceCalls& instance, VkPhysicalDevice handle) {
  VkPhysicalDeviceIDProperties ids{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids};
  instance.GetPhysicalDeviceProperties2(handle, &properties);

  relume_device_identity identity{};
  std::ranges::copy(ids.deviceUUID, identity.uuid);
  pci_address_of(instance, handle).copy(identity.pci_address, sizeof identity.pci_address - 1);
  return identity;
}

VkExternalMemoryFeatureFlags buffer_sharing(const InstanceCalls& instance, VkPhysicalDevice handle) {
  const VkPhysicalDeviceExternalBufferInfo info{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_BUFFER_INFO,
      .usage = frame_buffer_usage,
      .handleType = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
  VkExternalBufferProperties properties{VK_STRUCTURE_TYPE_EXTERNAL_BUFFER_PROPERTIES};
  instance.GetPhysicalDeviceExternalBufferProperties(handle, &info, &properties);
  return properties.externalMemoryProperties.externalMemoryFeatures;
}

bool exports_timelines(const InstanceCalls& instance, VkPhysicalDevice handle) {
  const VkSemaphoreTypeCreateInfo type{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                       .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
  const VkPhysicalDeviceExternalSemaphoreInfo info{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_SEMAPHORE_INFO,
                                                   &type, VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
  VkExternalSemaphoreProperties properties{VK_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_PROPERTIES};
  instance.GetPhysicalDeviceExternalSemaphoreProperties(handle, &info, &properties);
  return (properties.externalSemaphoreFeatures & VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT) != 0;
}

}  // namespace

Adapter survey_adapter(const InstanceCalls& instance, VkPhysicalDevice handle) {
  Adapter adapter{handle};
  VkPhysicalDeviceProperties properties{};
  instance.GetPhysicalDeviceProperties(handle, &properties);
  instance.GetPhysicalDeviceMemoryProperties(handle, &adapter.memory);
  adapter.name = properties.deviceName;
  adapter.vendor = properties.vendorID;
  adapter.model = properties.deviceID;
  adapter.driver = properties.driverVersion;
  adapter.longest_texel_buffer = properties.limits.maxTexelBufferElements;

  std::uint32_t count = 0;
  instance.GetPhysicalDeviceQueueFamilyProperties(handle, &count, nullptr);
  adapter.queue_families.resize(count);
  instance.GetPhysicalDeviceQueueFamilyProperties(handle, &count, adapter.queue_families.data());
  if (properties.apiVersion < VK_API_VERSION_1_1) return adapter;

  const auto has = [&](std::string_view name) { return has_extension(instance, handle, name); };
  adapter.identity = identify(instance, handle);
  adapter.runs_copy_shader = has(VK_KHR_FORMAT_FEATURE_FLAGS_2_EXTENSION_NAME);
  const auto sharing = has(VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME) ? buffer_sharing(instance, handle) : 0;
  adapter.exports_memory = (sharing & VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT) != 0;
  adapter.exports_dedicated_only = (sharing & VK_EXTERNAL_MEMORY_FEATURE_DEDICATED_ONLY_BIT) != 0;
  adapter.exports_timelines = has(VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME) &&
                              has(VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME) &&
                              exports_timelines(instance, handle);
  return adapter;
}

std::uint32_t Adapter::memory_type(std::uint32_t allowed,
                                   std::initializer_list<VkMemoryPropertyFlags> preferences) const {
  for (const VkMemoryPropertyFlags wanted : preferences) {
    for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      const bool fits = (memory.memoryTypes[type].propertyFlags & wanted) == wanted;
      if (fits && (allowed >> type & 1) != 0) return type;
    }
  }
  fail(Fault::unsupported, "Vulkan has no type of memory for the frame");
}

DeviceRequest::DeviceRequest(const VkDeviceCreateInfo& original, Adapter& adapter)
    : info_(original),
      extensions_(original.ppEnabledExtensionNames,
                  original.ppEnabledExtensionNames + original.enabledExtensionCount) {
  if (adapter.runs_copy_shader) enable(VK_KHR_FORMAT_FEATURE_FLAGS_2_EXTENSION_NAME);
  if (adapter.exports_memory) enable(VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME);

  if (const auto* core = find_in_chain<VkPhysicalDeviceVulkan12Features>(
          original.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES)) {
    adapter.exports_timelines &= core->timelineSemaphore != VK_FALSE;
  } else if (const auto* extension = find_in_chain<VkPhysicalDeviceTimelineSemaphoreFeatures>(
                 original.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES)) {
    adapter.exports_timelines &= extension->timelineSemaphore != VK_FALSE;
  } else if (adapter.exports_timelines) {
    timelines_ = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES,
                  const_cast<void*>(original.pNext), VK_TRUE};
    info_.pNext = &timelines_;
  }
  if (adapter.exports_timelines) {
    enable(VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME);
    enable(VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME);
  }
}

void DeviceRequest::enable(const char* extension) {
  if (!contains(extensions_, extension)) extensions_.push_back(extension);
  info_.enabledExtensionCount = extensions_.size();
  info_.ppEnabledExtensionNames = extensions_.data();
}

VkImageUsageFlags Gpu::usage_offered_by(VkSurfaceKHR surface) const {
  VkSurfaceCapabilitiesKHR capabilities{.currentTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR};
  check(instance.GetPhysicalDeviceSurfaceCapabilitiesKHR(adapter.handle, surface, &capabilities),
        "describe the window");
  return capabilities.supportedUsageFlags;
}

bool can_present(const VkDeviceCreateInfo& request) {
  const auto* group = find_in_chain<VkDeviceGroupDeviceCreateInfo>(
      request.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
  return (group == nullptr || group->physicalDeviceCount <= 1) &&
         contains({request.ppEnabledExtensionNames, request.enabledExtensionCount},
                  VK_KHR_SWAPCHAIN_EXTENSION_NAME);
}

}  // namespace relume::vulkan
