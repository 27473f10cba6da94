#pragma once

#include <functional>
#include <mutex>

#include "backends/vulkan/features.hpp"

namespace relume::vulkan::compute {

// A device of ours or of the caller's.
struct Handles {
  PhysicalDevice gpu;
  DeviceCalls device;
  Tier tier;  // the highest whose features are enabled
  VkQueue queue;
  std::uint32_t queue_family;
  std::function<void(bool locked)> lock_queue;  // where others submit to it too
  std::shared_ptr<void> owner;                  // of a device of ours
};

struct TimelinePoint {
  VkSemaphore semaphore = VK_NULL_HANDLE;  // none
  std::uint64_t value = 0;
};

// What all objects of one device share. Any thread may call.
class Context {
 public:
  explicit Context(Handles handles);

  [[nodiscard]] const PhysicalDevice& gpu() const { return handles_.gpu; }
  [[nodiscard]] const DeviceCalls& vk() const { return handles_.device; }
  [[nodiscard]] Tier tier() const { return handles_.tier; }
  [[nodiscard]] std::uint32_t queue_family() const { return handles_.queue_family; }

  void submit(VkCommandBuffer commands, VkFence fence, TimelinePoint wait = {}, TimelinePoint signal = {});

  // While this is held, nothing that is discarded from now on is destroyed. A queue holds it while it has
  // work.
  [[nodiscard]] std::shared_ptr<void> keep_discarded();
  void discard(std::shared_ptr<void> object);

  const VkPhysicalDeviceProperties properties;
  const std::uint32_t timestamp_bits;

 private:
  // Each keeps those after it alive.
  struct Discarded {
    std::shared_ptr<void> object;
    std::shared_ptr<Discarded> next;
  };

  const Handles handles_;
  std::mutex queue_mutex_;
  std::mutex discard_mutex_;
  std::shared_ptr<Discarded> next_discarded_ = std::make_shared<Discarded>();
};

}  // namespace relume::vulkan::compute
