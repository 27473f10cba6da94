#include "backends/vulkan/images.hpp"

namespace relume::vulkan::compute {
namespace {

using frame::Format;

constexpr VkImageAspectFlags colour = VK_IMAGE_ASPECT_COLOR_BIT, depth = VK_IMAGE_ASPECT_DEPTH_BIT;
constexpr VkImageAspectFlags stencil = VK_IMAGE_ASPECT_STENCIL_BIT;

struct FormatRow {
  VkFormat vulkan;
  Format ours = Format::none;
  VkImageAspectFlags aspects = colour;
};

// Vulkan names a packed format's channels from the highest bit, and relume from the lowest.
constexpr FormatRow formats[] = {{VK_FORMAT_R8G8B8A8_UNORM, Format::rgba8},
                                 {VK_FORMAT_R8G8B8A8_SRGB, Format::rgba8},
                                 {VK_FORMAT_A8B8G8R8_UNORM_PACK32, Format::rgba8},
                                 {VK_FORMAT_A8B8G8R8_SRGB_PACK32, Format::rgba8},
                                 {VK_FORMAT_B8G8R8A8_UNORM, Format::bgra8},
                                 {VK_FORMAT_B8G8R8A8_SRGB, Format::bgra8},
                                 {VK_FORMAT_A2B10G10R10_UNORM_PACK32, Format::rgb10a2},
                                 {VK_FORMAT_A2R10G10B10_UNORM_PACK32, Format::bgr10a2},
                                 {VK_FORMAT_R16G16B16A16_UNORM, Format::rgba16},
                                 {VK_FORMAT_B10G11R11_UFLOAT_PACK32, Format::r11g11b10f},
                                 {VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, Format::r9g9b9e5},
                                 {VK_FORMAT_R16G16B16A16_SFLOAT, Format::rgba16f},
                                 {VK_FORMAT_R32G32B32A32_SFLOAT, Format::rgba32f},
                                 {VK_FORMAT_R16G16_SFLOAT, Format::rg16f},
                                 {VK_FORMAT_R32G32_SFLOAT, Format::rg32f},
                                 {VK_FORMAT_R16_UNORM, Format::r16},
                                 {VK_FORMAT_R16_SFLOAT, Format::r16f},
                                 {VK_FORMAT_R32_SFLOAT, Format::r32f},
                                 {VK_FORMAT_D16_UNORM, Format::r16, depth},
                                 {VK_FORMAT_D16_UNORM_S8_UINT, Format::r16, depth | stencil},
                                 {VK_FORMAT_X8_D24_UNORM_PACK32, Format::r24x8, depth},
                                 {VK_FORMAT_D24_UNORM_S8_UINT, Format::r24x8, depth | stencil},
                                 {VK_FORMAT_D32_SFLOAT, Format::r32f, depth},
                                 {VK_FORMAT_D32_SFLOAT_S8_UINT, Format::r32f, depth | stencil}};

FormatRow row_of(VkFormat format) {
  const auto* row = std::ranges::find(formats, format, &FormatRow::vulkan);
  return row == std::end(formats) ? FormatRow{format} : *row;
}

// Calls copy(commands, buffer, region) while the image has that layout.
template <class Copy>
void in_layout(CommandBuffer& commands, const CallersImage& image, VkImageLayout layout, const void* pixels,
               Copy copy) {
  const FormatRow format = row_of(image.format);
  const BufferPart part = commands.resources().buffers->on_device(pixels);
  const auto [width, height] = image.size;
  const VkBufferImageCopy region{
      .bufferOffset = part.offset,
      .imageSubresource = {format.aspects & ~stencil, 0, 0, 1},
      .imageExtent = {static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(height), 1}};
  VkCommandBuffer handle = commands.ready_for_copy();
  const auto change = [&](VkImageLayout from, VkImageLayout to) {
    constexpr VkPipelineStageFlags copies = VK_PIPELINE_STAGE_TRANSFER_BIT;
    const VkImageMemoryBarrier barrier{
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
        .oldLayout = from,
        .newLayout = to,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image.handle,
        .subresourceRange = {format.aspects, 0, 1, 0, 1}};
    commands.resources().context->vk().CmdPipelineBarrier(handle, copies, copies, 0, 0, nullptr, 0, nullptr,
                                                          1, &barrier);
  };
  change(image.layout, layout);
  copy(handle, part.buffer, region);
  change(layout, image.layout);
}

}  // namespace

Format format_of(VkFormat format) { return row_of(format).ours; }

void copy_from_image(CommandBuffer& commands, void* pixels, const CallersImage& image) {
  constexpr VkImageLayout layout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
  in_layout(commands, image, layout, pixels,
            [&](VkCommandBuffer handle, VkBuffer buffer, const VkBufferImageCopy& region) {
              commands.resources().context->vk().CmdCopyImageToBuffer(handle, image.handle, layout, buffer, 1,
                                                                      &region);
            });
}

void copy_to_image(CommandBuffer& commands, const CallersImage& image, const void* pixels) {
  constexpr VkImageLayout layout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
  in_layout(commands, image, layout, pixels,
            [&](VkCommandBuffer handle, VkBuffer buffer, const VkBufferImageCopy& region) {
              commands.resources().context->vk().CmdCopyBufferToImage(handle, buffer, image.handle, layout, 1,
                                                                      &region);
            });
}

}  // namespace relume::vulkan::compute
