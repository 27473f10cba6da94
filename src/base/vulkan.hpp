// Vulkan's functions, from a loader or from the next layer down, and ownership of what they make. Vulkan-Hpp
// has both, but it takes seven times as long to compile as this, in every file.
#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <memory>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/error.hpp"

#undef CreateSemaphore  // of windows.h

#define RELUME_INSTANCE_CALLS(X)                  \
  X(CreateDevice)                                 \
  X(DestroyInstance)                              \
  X(EnumerateDeviceExtensionProperties)           \
  X(EnumeratePhysicalDevices)                     \
  X(GetPhysicalDeviceExternalBufferProperties)    \
  X(GetPhysicalDeviceExternalSemaphoreProperties) \
  X(GetPhysicalDeviceFeatures2)                   \
  X(GetPhysicalDeviceFormatProperties2)           \
  X(GetPhysicalDeviceImageFormatProperties)       \
  X(GetPhysicalDeviceMemoryProperties)            \
  X(GetPhysicalDeviceProperties)                  \
  X(GetPhysicalDeviceProperties2)                 \
  X(GetPhysicalDeviceQueueFamilyProperties)       \
  X(GetPhysicalDeviceSurfaceCapabilitiesKHR)

#define RELUME_DEVICE_CALLS(X)   \
  X(AllocateCommandBuffers)      \
  X(AllocateDescriptorSets)      \
  X(AllocateMemory)              \
  X(BeginCommandBuffer)          \
  X(BindBufferMemory)            \
  X(CmdBeginRenderPass)          \
  X(CmdBindDescriptorSets)       \
  X(CmdBindIndexBuffer)          \
  X(CmdBindPipeline)             \
  X(CmdBindVertexBuffers)        \
  X(CmdCopyBuffer)               \
  X(CmdCopyBufferToImage)        \
  X(CmdCopyImageToBuffer)        \
  X(CmdDispatch)                 \
  X(CmdDrawIndexed)              \
  X(CmdEndRenderPass)            \
  X(CmdFillBuffer)               \
  X(CmdPipelineBarrier)          \
  X(CmdPushConstants)            \
  X(CmdResetQueryPool)           \
  X(CmdSetScissor)               \
  X(CmdUpdateBuffer)             \
  X(CmdWriteTimestamp)           \
  X(CreateBuffer)                \
  X(CreateBufferView)            \
  X(CreateCommandPool)           \
  X(CreateComputePipelines)      \
  X(CreateDescriptorPool)        \
  X(CreateDescriptorSetLayout)   \
  X(CreateFence)                 \
  X(CreateFramebuffer)           \
  X(CreateGraphicsPipelines)     \
  X(CreateImageView)             \
  X(CreatePipelineCache)         \
  X(CreatePipelineLayout)        \
  X(CreateQueryPool)             \
  X(CreateRenderPass)            \
  X(CreateSemaphore)             \
  X(CreateShaderModule)          \
  X(CreateSwapchainKHR)          \
  X(DestroyBuffer)               \
  X(DestroyBufferView)           \
  X(DestroyCommandPool)          \
  X(DestroyDescriptorPool)       \
  X(DestroyDescriptorSetLayout)  \
  X(DestroyDevice)               \
  X(DestroyFence)                \
  X(DestroyFramebuffer)          \
  X(DestroyImageView)            \
  X(DestroyPipeline)             \
  X(DestroyPipelineCache)        \
  X(DestroyPipelineLayout)       \
  X(DestroyQueryPool)            \
  X(DestroyRenderPass)           \
  X(DestroySemaphore)            \
  X(DestroyShaderModule)         \
  X(DestroySwapchainKHR)         \
  X(EndCommandBuffer)            \
  X(FreeMemory)                  \
  X(GetBufferDeviceAddress)      \
  X(GetBufferMemoryRequirements) \
  X(GetDeviceQueue)              \
  X(GetDeviceQueue2)             \
  X(GetMemoryFdKHR)              \
  X(GetPipelineCacheData)        \
  X(GetQueryPoolResults)         \
  X(GetSemaphoreCounterValueKHR) \
  X(GetSemaphoreFdKHR)           \
  X(GetSwapchainImagesKHR)       \
  X(MapMemory)                   \
  X(QueuePresentKHR)             \
  X(QueueSubmit)                 \
  X(ResetCommandBuffer)          \
  X(ResetCommandPool)            \
  X(ResetDescriptorPool)         \
  X(ResetFences)                 \
  X(SignalSemaphoreKHR)          \
  X(UpdateDescriptorSets)        \
  X(WaitForFences)

#define RELUME_DECLARE_CALL(name) \
  PFN_vk##name name = reinterpret_cast<PFN_vk##name>(find(handle, "vk" #name));

namespace relume::vulkan {

// In both tables, a call of an extension that is not enabled is null.
struct InstanceCalls {
  VkInstance handle;
  PFN_vkGetInstanceProcAddr find;
  RELUME_INSTANCE_CALLS(RELUME_DECLARE_CALL)
};

struct DeviceCalls {
  VkDevice handle;
  PFN_vkGetDeviceProcAddr find;
  RELUME_DEVICE_CALLS(RELUME_DECLARE_CALL)
};

#undef RELUME_DECLARE_CALL

inline void check(VkResult result, const char* action) {
  if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY)
    fail(Fault::out_of_memory, "Vulkan cannot {}: out of memory", action);
  if (result < 0) fail(Fault::device, "Vulkan cannot {}: error {}", action, static_cast<int>(result));
}

template <class Handle>
struct Destroy {
  VkDevice device = VK_NULL_HANDLE;
  void (*call)(VkDevice, Handle, const VkAllocationCallbacks*) = nullptr;
  void operator()(Handle handle) const { call(device, handle, nullptr); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy<Handle>>;

template <class Handle, class Info>
Owned<Handle> make(VkDevice device,
                   VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                   void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                   const std::type_identity_t<Info>& info, const char* action) {
  Handle handle = VK_NULL_HANDLE;
  check(create(device, &info, nullptr, &handle), action);
  return {handle, {device, destroy}};
}

// For the functions that give a count first, and then the values.
template <class Value, class List>
std::vector<Value> list_of(List list, const Value& blank = {}) {
  std::uint32_t count = 0;
  list(&count, nullptr);
  std::vector<Value> values(count, blank);
  list(&count, values.data());
  values.resize(count);
  return values;
}

inline bool has_extension(const InstanceCalls& instance, VkPhysicalDevice gpu, std::string_view name) {
  const auto extensions = list_of<VkExtensionProperties>([&](std::uint32_t* count,
                                                             VkExtensionProperties* values) {
    check(instance.EnumerateDeviceExtensionProperties(gpu, nullptr, count, values), "list its extensions");
  });
  return std::ranges::any_of(extensions, [&](const auto& each) { return name == each.extensionName; });
}

// "0000:03:00.0"; empty where the driver does not say.
inline std::string pci_address_of(const InstanceCalls& instance, VkPhysicalDevice gpu) {
  if (!has_extension(instance, gpu, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME)) return "";
  VkPhysicalDevicePCIBusInfoPropertiesEXT bus{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &bus};
  instance.GetPhysicalDeviceProperties2(gpu, &properties);
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", bus.pciDomain, bus.pciBus, bus.pciDevice, bus.pciFunction);
}

// The first struct of this type in a pNext chain, or null.
template <class Struct>
const Struct* find_in_chain(const void* next, int type) {
  const auto* link = static_cast<const VkBaseInStructure*>(next);
  while (link != nullptr && link->sType != type) link = link->pNext;
  return reinterpret_cast<const Struct*>(link);
}

}  // namespace relume::vulkan
