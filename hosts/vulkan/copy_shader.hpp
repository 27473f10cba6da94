// Moves a frame between a swap chain's image and a buffer. NVIDIA's driver takes several times as long for
// the same copy.
#pragma once

#include <span>
#include <vector>

#include "vulkan/gpu.hpp"
#include "vulkan/shader.hpp"

namespace relume::vulkan {

enum class Direction { capture, restore };

class CopyShader {
 public:
  static constexpr VkImageUsageFlags image_usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT;

  // Why the shader cannot serve such a swap chain; null if it can.
  static const char* obstacle(const Gpu& gpu, const VkSwapchainCreateInfoKHR& request);

  CopyShader(const Gpu& gpu, std::span<const VkImage> images, VkFormat format, VkExtent2D extent);

  // Copies the columns from `left` on. The image must be in the general layout.
  void record(Recording recording, Direction direction, std::uint32_t image, VkBufferView buffer,
              std::uint32_t left) const;

 private:
  VkExtent2D extent_;
  std::vector<Owned<VkImageView>> views_;
  Shader shader_;
};

}  // namespace relume::vulkan
