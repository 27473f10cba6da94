// Which features each tier needs: whether a GPU offers them, and whether a device was made with them.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "base/vulkan.hpp"

namespace relume::vulkan::compute {

// Each needs the features of those before it.
enum class Tier { none, plain, halves, e4m3 };

const char* name_of(Tier tier);  // "half matrices"

struct PhysicalDevice {
  InstanceCalls instance;
  VkPhysicalDevice handle;

  // Fills a struct that extends VkPhysicalDeviceProperties2.
  template <class Properties>
  [[nodiscard]] Properties properties(VkStructureType type) const {
    Properties wanted{type};
    VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &wanted};
    instance.GetPhysicalDeviceProperties2(handle, &all);
    return wanted;
  }
  [[nodiscard]] VkPhysicalDeviceProperties properties() const;
  [[nodiscard]] std::vector<VkQueueFamilyProperties> queue_families() const;
};

struct Support {
  Tier tier;
  std::string lacks;  // what stands in the way of the next tier
};

Support offered_by(const PhysicalDevice& gpu);
Support enabled_by(const VkDeviceCreateInfo& info);

// A request for a device, plus a tier's features. Those that have a place in the original's chain are set
// there.
class DeviceRequest {
 public:
  DeviceRequest(const VkDeviceCreateInfo& original, Tier tier);
  DeviceRequest(const DeviceRequest&) = delete;
  DeviceRequest& operator=(const DeviceRequest&) = delete;

  [[nodiscard]] const VkDeviceCreateInfo& info() const { return info_; }

 private:
  struct AddedFeatures {
    int type;
    const void* next;
    VkBool32 flags[4];
  };

  VkDeviceCreateInfo info_;
  VkPhysicalDeviceFeatures first_features_{};
  std::vector<const char*> extensions_;
  std::deque<AddedFeatures> added_;
};

}  // namespace relume::vulkan::compute
