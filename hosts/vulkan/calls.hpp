// The functions of the next layer down, and ownership of what they make. Vulkan-Hpp has both, but it
// takes seven times as long to compile as this, in every file of the layer.
#pragma once

#include <vulkan/vk_layer.h>
#include <vulkan/vulkan_core.h>

#include <memory>
#include <type_traits>

#include "base/error.hpp"

#define RELUME_INSTANCE_CALLS(X)                  \
  X(DestroyInstance)                              \
  X(EnumerateDeviceExtensionProperties)           \
  X(GetPhysicalDeviceExternalBufferProperties)    \
  X(GetPhysicalDeviceExternalSemaphoreProperties) \
  X(GetPhysicalDeviceFormatProperties2)           \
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
  X(CmdBindDescriptorSets)       \
  X(CmdBindPipeline)             \
  X(CmdCopyBuffer)               \
  X(CmdCopyBufferToImage)        \
  X(CmdCopyImageToBuffer)        \
  X(CmdDispatch)                 \
  X(CmdFillBuffer)               \
  X(CmdPipelineBarrier)          \
  X(CmdPushConstants)            \
  X(CreateBuffer)                \
  X(CreateBufferView)            \
  X(CreateCommandPool)           \
  X(CreateComputePipelines)      \
  X(CreateDescriptorPool)        \
  X(CreateDescriptorSetLayout)   \
  X(CreateFence)                 \
  X(CreateImageView)             \
  X(CreatePipelineLayout)        \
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
  X(DestroyImageView)            \
  X(DestroyPipeline)             \
  X(DestroyPipelineLayout)       \
  X(DestroySemaphore)            \
  X(DestroyShaderModule)         \
  X(DestroySwapchainKHR)         \
  X(EndCommandBuffer)            \
  X(FreeMemory)                  \
  X(GetBufferMemoryRequirements) \
  X(GetDeviceQueue)              \
  X(GetDeviceQueue2)             \
  X(GetMemoryFdKHR)              \
  X(GetSemaphoreCounterValueKHR) \
  X(GetSemaphoreFdKHR)           \
  X(GetSwapchainImagesKHR)       \
  X(MapMemory)                   \
  X(QueuePresentKHR)             \
  X(QueueSubmit)                 \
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

// The first struct of this type in a pNext chain, or null.
template <class Struct>
const Struct* find_in_chain(const void* next, VkStructureType type) {
  const auto* link = static_cast<const VkBaseInStructure*>(next);
  while (link != nullptr && link->sType != type) link = link->pNext;
  return reinterpret_cast<const Struct*>(link);
}

}  // namespace relume::vulkan
