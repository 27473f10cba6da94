#include "vulkan/swapchain.hpp"

#include "common/dlssnr_on_amd_lines.hpp"

namespace relume::vulkan {
namespace {

// Vulkan names a packed format's channels from the highest bit, and relume from the lowest.
relume_format format_of(VkFormat format) {
  switch (format) {
    case VK_FORMAT_R8G8B8A8_UNORM:
    case VK_FORMAT_R8G8B8A8_SRGB:
    case VK_FORMAT_A8B8G8R8_UNORM_PACK32:
    case VK_FORMAT_A8B8G8R8_SRGB_PACK32: return RELUME_FORMAT_RGBA8;
    case VK_FORMAT_B8G8R8A8_UNORM:
    case VK_FORMAT_B8G8R8A8_SRGB: return RELUME_FORMAT_BGRA8;
    case VK_FORMAT_A2B10G10R10_UNORM_PACK32: return RELUME_FORMAT_RGB10A2;
    case VK_FORMAT_A2R10G10B10_UNORM_PACK32: return RELUME_FORMAT_BGR10A2;
    case VK_FORMAT_R16G16B16A16_UNORM: return RELUME_FORMAT_RGBA16;
    case VK_FORMAT_R16G16B16A16_SFLOAT: return RELUME_FORMAT_RGBA16F;
    case VK_FORMAT_B10G11R11_UFLOAT_PACK32: return RELUME_FORMAT_R11G11B10F;
    default: fail(Fault::unsupported, hosts::lines::unsupported_format, static_cast<int>(format));
  }
}

relume_encoding encoding_of(VkColorSpaceKHR space) {
  switch (space) {
    case VK_COLOR_SPACE_SRGB_NONLINEAR_KHR:
    case VK_COLOR_SPACE_BT709_NONLINEAR_EXT:
    case VK_COLOR_SPACE_DISPLAY_P3_NONLINEAR_EXT: return RELUME_ENCODING_DISPLAY;
    case VK_COLOR_SPACE_BT709_LINEAR_EXT:
    case VK_COLOR_SPACE_BT2020_LINEAR_EXT: return RELUME_ENCODING_LINEAR;
    case VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT: return RELUME_ENCODING_SCRGB;
    case VK_COLOR_SPACE_HDR10_ST2084_EXT: return RELUME_ENCODING_PQ;
    default: fail(Fault::unsupported, "unsupported colour space {}", static_cast<int>(space));
  }
}

// VK_KHR_extended_flags, which is newer than Debian 12's headers, has a struct that overrides imageUsage.
bool has_extended_flags(const VkSwapchainCreateInfoKHR& request) {
  constexpr int its_types = 1000668;  // in thousands
  const auto* link = static_cast<const VkBaseInStructure*>(request.pNext);
  while (link != nullptr && link->sType / 1000 != its_types) link = link->pNext;
  return link != nullptr;
}

}  // namespace

Picture picture_of(const Gpu& gpu, const VkSwapchainCreateInfoKHR& request) {
  if (request.imageArrayLayers != 1 || (request.flags & VK_SWAPCHAIN_CREATE_PROTECTED_BIT_KHR) != 0 ||
      request.presentMode == VK_PRESENT_MODE_SHARED_DEMAND_REFRESH_KHR ||
      request.presentMode == VK_PRESENT_MODE_SHARED_CONTINUOUS_REFRESH_KHR) {
    fail(Fault::unsupported, "unsupported swapchain: it is stereo, protected or shared with the display");
  }
  if (has_extended_flags(request) ||
      (gpu.usage_offered_by(request.surface) & swapchain_usage) != swapchain_usage) {
    fail(Fault::unsupported, "unsupported swapchain: its images cannot be copied");
  }
  return {request.imageExtent, format_of(request.imageFormat), encoding_of(request.imageColorSpace),
          request.imageFormat};
}

Swapchain::Swapchain(const Gpu& gpu, VkSwapchainKHR handle, VkSurfaceKHR surface, const Picture& picture)
    : surface(surface), picture(picture) {
  const DeviceCalls& vk = gpu.device;
  std::uint32_t count = 0;
  check(vk.GetSwapchainImagesKHR(vk.handle, handle, &count, nullptr), "list the swapchain's images");
  images.resize(count);
  check(vk.GetSwapchainImagesKHR(vk.handle, handle, &count, images.data()), "list the swapchain's images");
  while (presentable.size() < count) presentable.push_back(gpu.make_semaphore());
}

}  // namespace relume::vulkan
