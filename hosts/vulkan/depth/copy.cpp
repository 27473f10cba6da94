#include "vulkan/depth/copy.hpp"

#include <array>

#include "vulkan/shader.hpp"

namespace relume::vulkan {
namespace {

constexpr VkImageLayout attached = VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
constexpr VkImageAspectFlags depth = VK_IMAGE_ASPECT_DEPTH_BIT;
constexpr VkAccessFlags any_access = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;

VkImageMemoryBarrier transition(VkImage image, VkImageAspectFlags aspects, std::uint32_t layer,
                                VkImageLayout from, VkImageLayout to) {
  return {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
          nullptr,
          VK_ACCESS_MEMORY_WRITE_BIT,
          any_access,
          from,
          to,
          VK_QUEUE_FAMILY_IGNORED,
          VK_QUEUE_FAMILY_IGNORED,
          image,
          {aspects, 0, 1, layer, 1}};
}

}  // namespace

DepthCopy::DepthCopy(const DepthCalls& vk, const Adapter& adapter, const hosts::DepthShape& shape)
    : vk_(vk), shape_(shape) {
  const auto format = static_cast<VkFormat>(shape.format);
  image_ = make(vk.handle, vk.CreateImage, vk.DestroyImage,
                {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                 .imageType = VK_IMAGE_TYPE_2D,
                 .format = format,
                 .extent = extent(),
                 .mipLevels = 1,
                 .arrayLayers = 1,
                 .samples = VK_SAMPLE_COUNT_1_BIT,
                 .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                          VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT},
                "make an image for depth");
  VkMemoryRequirements needs{};
  vk.GetImageMemoryRequirements(vk.handle, image_.get(), &needs);
  memory_ = make(vk.handle, vk.AllocateMemory, vk.FreeMemory,
                 {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
                  adapter.memory_type(needs.memoryTypeBits, {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT})},
                 "allocate memory for depth");
  check(vk.BindImageMemory(vk.handle, image_.get(), memory_.get(), 0), "bind an image");
  view_ = make(vk.handle, vk.CreateImageView, vk.DestroyImageView,
               {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                nullptr,
                0,
                image_.get(),
                VK_IMAGE_VIEW_TYPE_2D,
                format,
                {},
                {depth, 0, 1, 0, 1}},
               "view an image");
}

VkExtent3D DepthCopy::extent() const {
  return {static_cast<std::uint32_t>(shape_.size.width), static_cast<std::uint32_t>(shape_.size.height), 1};
}

// The layout of the program's stencil is not known, and stays as it is.
void DepthCopy::take(VkCommandBuffer commands, const DepthView& source, VkImageLayout source_layout) const {
  const bool resolves = shape_.samples > 1;
  const VkImageLayout from = resolves ? attached : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
  const VkImageLayout to = resolves ? attached : VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
  const VkImageAspectFlags ours =
      depth | (shape_.format >= VK_FORMAT_D16_UNORM_S8_UINT ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
  VkImage theirs = source.image->handle;
  full_barrier(vk_, commands,
               std::array{transition(theirs, depth, source.layer, source_layout, from),
                          transition(image_.get(), ours, 0, VK_IMAGE_LAYOUT_UNDEFINED, to)});
  if (resolves) {
    resolve(commands, source);
  } else {
    const VkImageCopy all{{depth, 0, source.layer, 1}, {}, {depth, 0, 0, 1}, {}, extent()};
    vk_.CmdCopyImage(commands, theirs, from, image_.get(), to, 1, &all);
  }
  full_barrier(vk_, commands,
               std::array{transition(theirs, depth, source.layer, from, source_layout),
                          transition(image_.get(), ours, 0, to, layout)});
}

// A pass without draws. A mean of the samples would lie on no surface, so it takes the first.
void DepthCopy::resolve(VkCommandBuffer commands, const DepthView& source) const {
  const VkRenderingAttachmentInfo attachment{VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                             nullptr,
                                             source.handle,
                                             attached,
                                             VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
                                             view(),
                                             attached,
                                             VK_ATTACHMENT_LOAD_OP_LOAD,
                                             VK_ATTACHMENT_STORE_OP_STORE};
  const VkRenderingInfo pass{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                             .renderArea = {{}, {extent().width, extent().height}},
                             .layerCount = 1,
                             .pDepthAttachment = &attachment};
  vk_.CmdBeginRendering(commands, &pass);
  vk_.CmdEndRendering(commands);
}

}  // namespace relume::vulkan
