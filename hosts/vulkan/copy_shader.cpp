#include "vulkan/copy_shader.hpp"

namespace relume::vulkan {
namespace {

constexpr std::uint32_t copy_code[] = {
#include "copy.comp.inc"
};

struct CopyArguments {
  VkExtent2D size;
  std::uint32_t left;
  VkBool32 restores;
};

bool has_all(VkFlags64 given, VkFlags64 wanted) { return (given & wanted) == wanted; }

bool can_store(const Gpu& gpu, VkFormat format) {
  VkFormatProperties3 features{VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3};
  VkFormatProperties2 properties{VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2, &features};
  gpu.instance.GetPhysicalDeviceFormatProperties2(gpu.adapter.handle, format, &properties);
  constexpr VkFlags64 unnamed = VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT;
  return has_all(features.optimalTilingFeatures,
                 VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT | unnamed) &&
         has_all(features.bufferFeatures, VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT |
                                              VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT | unnamed);
}

}  // namespace

const char* CopyShader::obstacle(const Gpu& gpu, const VkSwapchainCreateInfoKHR& request) {
  if (!gpu.adapter.runs_copy_shader) return "the Vulkan driver lacks an extension for it";
  // A program's views in other formats would inherit a usage that they cannot have. DXVK names each view's.
  if ((request.flags & VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR) != 0 && !gpu.is_dxvk) {
    return "the swapchain has several formats";
  }
  if ((request.flags & VK_SWAPCHAIN_CREATE_DEFERRED_MEMORY_ALLOCATION_BIT_EXT) != 0) {
    return "the swapchain's images have no memory yet, and so can have no view";
  }
  const std::uint64_t pixels = std::uint64_t{request.imageExtent.width} * request.imageExtent.height;
  const bool writable = has_all(gpu.usage_offered_by(request.surface), image_usage) &&
                        can_store(gpu, request.imageFormat) && pixels <= gpu.adapter.longest_texel_buffer;
  return writable ? nullptr : "shaders cannot write the swapchain's images";
}

CopyShader::CopyShader(const Gpu& gpu, std::span<const VkImage> images, VkFormat format, VkExtent2D extent)
    : extent_(extent),
      shader_(gpu.device, copy_code,
              {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
               VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER},
              sizeof(CopyArguments)) {
  const DeviceCalls& vk = gpu.device;
  for (VkImage image : images) {
    views_.push_back(make(vk.handle, vk.CreateImageView, vk.DestroyImageView,
                          {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                           .image = image,
                           .viewType = VK_IMAGE_VIEW_TYPE_2D,
                           .format = format,
                           .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}},
                          "view a swapchain's image"));
  }
}

void CopyShader::record(Recording recording, Direction direction, std::uint32_t image, VkBufferView buffer,
                        std::uint32_t left) const {
  const Shader::Binding view{.image = {VK_NULL_HANDLE, views_.at(image).get(), VK_IMAGE_LAYOUT_GENERAL}};
  const Shader::Binding texels{.texels = buffer};
  const CopyArguments arguments{extent_, left, direction == Direction::restore};
  shader_.record(recording, {view, view, texels, texels}, &arguments, {extent_.width - left, extent_.height});
}

}  // namespace relume::vulkan
