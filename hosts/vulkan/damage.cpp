#include "vulkan/damage.hpp"

#include <cstring>

#include "base/vulkan.hpp"

namespace relume::vulkan {
namespace {

constexpr int present_id_2 = 1000479001;  // newer than Debian 12's headers

std::size_t size_of(int type) {
  switch (type) {
    case VK_STRUCTURE_TYPE_DEVICE_GROUP_PRESENT_INFO_KHR: return sizeof(VkDeviceGroupPresentInfoKHR);
    case VK_STRUCTURE_TYPE_DISPLAY_PRESENT_INFO_KHR: return sizeof(VkDisplayPresentInfoKHR);
    case VK_STRUCTURE_TYPE_PRESENT_ID_KHR:
    case present_id_2: return sizeof(VkPresentIdKHR);
    case VK_STRUCTURE_TYPE_PRESENT_TIMES_INFO_GOOGLE: return sizeof(VkPresentTimesInfoGOOGLE);
    case VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_FENCE_INFO_EXT: return sizeof(VkSwapchainPresentFenceInfoEXT);
    case VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_MODE_INFO_EXT: return sizeof(VkSwapchainPresentModeInfoEXT);
    default:
      fail(Fault::unsupported, "the program presents damage rectangles behind an unknown struct ({})", type);
  }
}

}  // namespace

ChainWithoutDamage::ChainWithoutDamage(const void* chain) : first_(chain) {
  const auto* damage = find_in_chain<VkBaseInStructure>(chain, VK_STRUCTURE_TYPE_PRESENT_REGIONS_KHR);
  if (damage == nullptr) return;
  // From the last copy to the first, each linked to the one after it.
  first_ = damage->pNext;
  for (const auto* link = static_cast<const VkBaseInStructure*>(chain); link != damage; link = link->pNext) {
    const auto* bytes = reinterpret_cast<const std::byte*>(link);
    copies_.emplace(copies_.begin(), bytes, bytes + size_of(link->sType));
  }
  for (std::vector<std::byte>& copy : copies_) {
    std::memcpy(&copy[offsetof(VkBaseInStructure, pNext)], static_cast<const void*>(&first_), sizeof first_);
    first_ = copy.data();
  }
}

}  // namespace relume::vulkan
