#pragma once

#include <relume/relume.h>

#include <optional>
#include <vector>

#include "base/size.hpp"
#include "vulkan/copy_shader.hpp"

namespace relume::vulkan {

inline constexpr VkImageUsageFlags swapchain_usage =
    VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;

// What a swap chain's images hold.
struct Picture {
  VkExtent2D extent{};
  relume_format format = RELUME_FORMAT_NONE;
  relume_encoding encoding = RELUME_ENCODING_DISPLAY;
  VkFormat vulkan_format = VK_FORMAT_UNDEFINED;

  [[nodiscard]] std::size_t bytes() const {
    return relume_format_bytes(format) * extent.width * extent.height;
  }
  [[nodiscard]] Size size() const {
    return {static_cast<int>(extent.width), static_cast<int>(extent.height)};
  }
  [[nodiscard]] Picture depth() const { return {extent, RELUME_FORMAT_R32F}; }
  bool operator==(const Picture& other) const {
    return extent.width == other.extent.width && extent.height == other.extent.height &&
           encoding == other.encoding && vulkan_format == other.vulkan_format;
  }
};

// Throws the reason if the layer cannot take the images of such a swap chain.
Picture picture_of(const Gpu& gpu, const VkSwapchainCreateInfoKHR& request);

struct Swapchain {
  Swapchain(const Gpu& gpu, VkSwapchainKHR handle, VkSurfaceKHR surface, const Picture& picture);

  VkSurfaceKHR surface;
  Picture picture;
  std::vector<VkImage> images;
  std::optional<CopyShader> copy_shader;  // without it, the driver copies
  // One for each image: only when that image is acquired again is its present known to have stopped waiting.
  std::vector<Owned<VkSemaphore>> presentable;
};

}  // namespace relume::vulkan
