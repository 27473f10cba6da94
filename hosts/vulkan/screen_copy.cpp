#include "vulkan/screen_copy.hpp"

namespace relume::vulkan {
namespace {

constexpr VkImageLayout presentable = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR;

VkImageLayout transfer_layout(Direction direction) {
  return direction == Direction::capture ? VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL
                                         : VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
}

VkImageMemoryBarrier transition(VkImage image, VkImageLayout from, VkImageLayout to) {
  return {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
          .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
          .dstAccessMask =
              to == presentable ? 0 : VkAccessFlags{VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT},
          .oldLayout = from,
          .newLayout = to,
          .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
          .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
          .image = image,
          .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
}

void record_transfer(const DeviceCalls& vk, VkCommandBuffer commands, VkImage image, const Picture& picture,
                     VkBuffer buffer, Direction direction, std::uint32_t left) {
  const auto [width, height] = picture.extent;
  const VkBufferImageCopy part{.bufferOffset = left * relume_format_bytes(picture.format),
                               .bufferRowLength = width,
                               .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                               .imageOffset = {static_cast<std::int32_t>(left), 0, 0},
                               .imageExtent = {width - left, height, 1}};
  if (direction == Direction::capture) {
    vk.CmdCopyImageToBuffer(commands, image, transfer_layout(direction), buffer, 1, &part);
  } else {
    vk.CmdCopyBufferToImage(commands, buffer, image, transfer_layout(direction), 1, &part);
  }
}

}  // namespace

void record_copy(const DeviceCalls& vk, Recording recording, const Presented& image,
                 const FrameBuffer& buffer, Direction direction, std::uint32_t left) {
  const Swapchain& swapchain = *image.swapchain;
  if (left >= swapchain.picture.extent.width) return;
  const VkImageLayout layout = swapchain.copy_shader ? VK_IMAGE_LAYOUT_GENERAL : transfer_layout(direction);
  const VkImageMemoryBarrier take = transition(swapchain.images.at(image.index), presentable, layout);
  const VkImageMemoryBarrier give_back = transition(take.image, layout, presentable);
  full_barrier(vk, recording.commands, {&take, 1});
  if (swapchain.copy_shader) {
    swapchain.copy_shader->record(recording, direction, image.index, buffer.view(swapchain.picture), left);
  } else {
    record_transfer(vk, recording.commands, take.image, swapchain.picture, buffer.handle(), direction, left);
  }
  full_barrier(vk, recording.commands, {&give_back, 1});
}

}  // namespace relume::vulkan
