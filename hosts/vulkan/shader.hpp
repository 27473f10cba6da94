// A compute shader with one thread for each pixel, in groups of 32 x 8. It needs no extension or feature.
#pragma once

#include <span>
#include <vector>

#include "base/vulkan.hpp"

namespace relume::vulkan {

// Commands that are being recorded, and where their descriptors come from.
struct Recording {
  VkCommandBuffer commands;
  VkDescriptorPool descriptors;
};

// Enough for one frame's capture, merge and restore.
Owned<VkDescriptorPool> make_descriptor_pool(const DeviceCalls& vk);

// All later commands wait for all earlier ones, and see their writes.
void full_barrier(const DeviceCalls& vk, VkCommandBuffer commands,
                  std::span<const VkImageMemoryBarrier> images = {});

class Shader {
 public:
  // The binding's type says which member counts.
  struct Binding {
    VkDescriptorImageInfo image{};
    VkDescriptorBufferInfo buffer{};
    VkBufferView texels = VK_NULL_HANDLE;
  };

  Shader(const DeviceCalls& vk, std::span<const std::uint32_t> code, std::vector<VkDescriptorType> types,
         std::uint32_t argument_bytes);

  void record(Recording recording, std::initializer_list<Binding> bindings, const void* arguments,
              VkExtent2D pixels) const;

 private:
  const DeviceCalls& vk_;
  std::vector<VkDescriptorType> types_;
  std::uint32_t argument_bytes_;
  Owned<VkDescriptorSetLayout> bindings_;
  Owned<VkPipelineLayout> layout_;
  Owned<VkPipeline> pipeline_;
};

}  // namespace relume::vulkan
