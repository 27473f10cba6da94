#pragma once

#include "vulkan/depth/targets.hpp"
#include "vulkan/gpu.hpp"

namespace relume::vulkan {

// An image of ours that keeps the program's depth until the present, with one sample for each pixel.
class DepthCopy {
 public:
  static constexpr VkImageLayout layout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;

  DepthCopy(const DepthCalls& vk, const Adapter& adapter, const hosts::DepthShape& shape);

  // Into the program's commands, outside a pass. It binds nothing, so all of the program's state survives.
  void take(VkCommandBuffer commands, const DepthView& source, VkImageLayout source_layout) const;

  [[nodiscard]] VkImageView view() const { return view_.get(); }
  [[nodiscard]] const hosts::DepthShape& shape() const { return shape_; }

 private:
  void resolve(VkCommandBuffer commands, const DepthView& source) const;
  [[nodiscard]] VkExtent3D extent() const;

  const DepthCalls& vk_;
  hosts::DepthShape shape_;
  Owned<VkDeviceMemory> memory_;
  Owned<VkImage> image_;
  Owned<VkImageView> view_;
};

}  // namespace relume::vulkan
