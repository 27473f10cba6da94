// What the Vulkan programs of these tests share.
#pragma once

#include <fmt/core.h>
#include <vulkan/vulkan.h>

#include <stdexcept>
#include <type_traits>

namespace relume::test {

inline constexpr VkPipelineStageFlags everything = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
inline constexpr VkImageUsageFlags copyable =
    VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;

inline VkInstance instance;
inline VkPhysicalDevice gpu;

inline void check(VkResult result) {
  if (result < 0) throw std::runtime_error(fmt::format("Vulkan error {}", static_cast<int>(result)));
}

template <class Info, class Handle>
Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*), VkDevice device,
            const std::type_identity_t<Info>& info) {
  Handle handle;
  check(create(device, &info, nullptr, &handle));
  return handle;
}

inline VkDeviceMemory allocate(VkDevice device, const VkMemoryRequirements& needs, bool mapped) {
  VkPhysicalDeviceMemoryProperties types;
  vkGetPhysicalDeviceMemoryProperties(gpu, &types);
  const auto wanted = mapped ? VK_MEMORY_PROPERTY_HOST_COHERENT_BIT : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  std::uint32_t type = 0;
  while ((needs.memoryTypeBits >> type & 1) == 0 || (types.memoryTypes[type].propertyFlags & wanted) == 0)
    ++type;
  return make(vkAllocateMemory, device, {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type});
}

struct Buffer {
  VkDevice device;
  VkBuffer handle;
  VkDeviceMemory memory;
  char* bytes = nullptr;

  Buffer(VkDevice device, std::size_t size, bool mapped) : device(device) {
    handle = make(vkCreateBuffer, device,
                  {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = copyable});
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, handle, &needs);
    memory = allocate(device, needs, mapped);
    check(vkBindBufferMemory(device, handle, memory, 0));
    if (mapped) check(vkMapMemory(device, memory, 0, size, 0, reinterpret_cast<void**>(&bytes)));
  }
  Buffer(const Buffer&) = delete;
  ~Buffer() {
    vkDestroyBuffer(device, handle, nullptr);
    vkFreeMemory(device, memory, nullptr);
  }
};

}  // namespace relume::test
