// Memory and semaphores that both Vulkan and the pass can reach.
#pragma once

#include <map>
#include <relume/relume.hpp>
#include <span>

#include "vulkan/swapchain.hpp"

namespace relume::vulkan {

class FrameBuffer {
 public:
  // In the GPU's memory and imported by `importer`; or, if that is null, in mapped host memory. With the
  // usage of a device address, `importer` is the program's own device, which needs no export.
  FrameBuffer(const Gpu& gpu, std::size_t bytes, const api::Device* importer,
              VkBufferUsageFlags more_usage = 0);

  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] VkBuffer handle() const { return buffer_.get(); }
  [[nodiscard]] std::span<std::byte> mapped() const { return {static_cast<std::byte*>(mapped_), bytes_}; }
  [[nodiscard]] relume_image image(const Picture& picture) const;
  [[nodiscard]] relume_buffer* imported() const { return imported_.get(); }
  [[nodiscard]] VkBufferView view(const Picture& picture) const;

 private:
  const Gpu& gpu_;
  std::size_t bytes_;
  Owned<VkDeviceMemory> memory_;
  Owned<VkBuffer> buffer_;
  mutable std::map<VkFormat, Owned<VkBufferView>> views_;
  api::Buffer imported_;
  void* mapped_ = nullptr;
};

class Timeline {
 public:
  Timeline(const Gpu& gpu, const api::Device& importer);

  [[nodiscard]] VkSemaphore handle() const { return semaphore_.get(); }
  [[nodiscard]] relume_sync at(std::uint64_t value) const {
    return {.semaphore = imported_.get(), .value = value};
  }

  // From the CPU, unless the value has been reached.
  void force(std::uint64_t value) const;

 private:
  const DeviceCalls& vk_;
  Owned<VkSemaphore> semaphore_;
  api::Semaphore imported_;
};

}  // namespace relume::vulkan
