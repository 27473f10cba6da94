// Copies between a caller's images and buffers that the stages can address.
#pragma once

#include "backends/vulkan/command_buffer.hpp"
#include "frame/image.hpp"

namespace relume::vulkan::compute {

// Format::none for one that no stage reads.
frame::Format format_of(VkFormat format);

struct CallersImage {
  VkImage handle;
  VkImageLayout layout;  // before and after each copy
  VkFormat format;
  Size size;
};

void copy_from_image(CommandBuffer& commands, void* pixels, const CallersImage& image);
void copy_to_image(CommandBuffer& commands, const CallersImage& image, const void* pixels);

}  // namespace relume::vulkan::compute
