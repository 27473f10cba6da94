#pragma once

#include <atomic>
#include <mutex>

#include "base/vulkan.hpp"

namespace relume::vulkan {

// Only one thread at a time may use a queue, and the program cannot know that ours load models through one of
// its. So from then on, every use of that queue takes a lock.
class SharedQueue {
 public:
  // While the program is inside a call on that queue, so that none of its other threads is.
  void share(VkQueue queue) { queue_ = queue; }

  [[nodiscard]] std::unique_lock<std::mutex> lock(VkQueue queue) {
    return queue == queue_ ? lock() : std::unique_lock<std::mutex>();
  }
  [[nodiscard]] std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }

 private:
  std::atomic<VkQueue> queue_ = VK_NULL_HANDLE;
  std::mutex mutex_;
};

}  // namespace relume::vulkan
