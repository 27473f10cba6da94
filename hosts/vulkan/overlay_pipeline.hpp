#pragma once

#include "vulkan/gpu.hpp"

namespace relume::vulkan {

// Draws Dear ImGui's triangles over presentable images of one format.
struct OverlayPipeline {
  struct Sizes {
    float screen[2], font[2];
    enum : std::uint32_t { letters, depth, reversed_depth } shows = letters;
  };
  static constexpr VkShaderStageFlags stages = VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;

  OverlayPipeline(const DeviceCalls& vk, VkFormat format, VkExtent2D extent);

  Owned<VkRenderPass> pass;
  Owned<VkDescriptorSetLayout> font_layout;
  Owned<VkPipelineLayout> layout;
  Owned<VkPipeline> pipeline;
};

}  // namespace relume::vulkan
