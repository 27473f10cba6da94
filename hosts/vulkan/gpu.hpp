// The program's Vulkan device, and what it can share with another API.
#pragma once

#include <functional>
#include <relume/relume.hpp>
#include <string>
#include <vector>

#include "base/vulkan.hpp"

namespace relume::vulkan {

inline constexpr VkBufferUsageFlags frame_buffer_usage =
    VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
    VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT;

inline constexpr std::uint32_t nvidia = 0x10DE;

struct Adapter {
  VkPhysicalDevice handle = VK_NULL_HANDLE;
  std::string name;
  std::uint32_t vendor = 0;
  std::uint32_t model = 0;
  std::uint32_t driver = 0;
  relume_device_identity identity{};
  VkPhysicalDeviceMemoryProperties memory{};
  std::vector<VkQueueFamilyProperties> queue_families;
  std::uint32_t longest_texel_buffer = 0;
  bool runs_copy_shader = false;
  bool exports_memory = false;
  bool exports_dedicated_only = false;
  bool exports_timelines = false;

  [[nodiscard]] std::uint32_t memory_type(std::uint32_t allowed,
                                          std::initializer_list<VkMemoryPropertyFlags> preferences) const;
};

Adapter survey_adapter(const InstanceCalls& instance, VkPhysicalDevice handle);

// The program's request for a device, plus what the layer needs. The program's own structs are never written,
// so where they turn timeline semaphores off, `adapter` loses them.
class DeviceRequest {
 public:
  DeviceRequest(const VkDeviceCreateInfo& original, Adapter& adapter);
  DeviceRequest(const DeviceRequest&) = delete;
  DeviceRequest& operator=(const DeviceRequest&) = delete;

  [[nodiscard]] const VkDeviceCreateInfo& info() const { return info_; }

 private:
  void enable(const char* extension);

  VkDeviceCreateInfo info_;
  std::vector<const char*> extensions_;
  VkPhysicalDeviceTimelineSemaphoreFeatures timelines_{};
};

// Whether a device made with this request will show pictures that the layer can take.
bool can_present(const VkDeviceCreateInfo& request);

struct Gpu {
  InstanceCalls instance;
  DeviceCalls device;  // the layer's own way to the next one down
  Adapter adapter;
  bool is_dxvk = false;
  // Lets the pass use the device, through that queue. Throws the reason if it cannot.
  std::function<api::Device(VkQueue queue, std::uint32_t family)> adopt;

  [[nodiscard]] VkImageUsageFlags usage_offered_by(VkSurfaceKHR surface) const;

  // `next` extends the create info.
  [[nodiscard]] Owned<VkSemaphore> make_semaphore(const void* next = nullptr) const {
    return make(device.handle, device.CreateSemaphore, device.DestroySemaphore,
                {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, next}, "make a semaphore");
  }
};

}  // namespace relume::vulkan
