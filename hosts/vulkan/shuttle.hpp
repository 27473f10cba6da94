// Carries one frame at a time from a swap chain's image into a buffer, where the pass changes it in place,
// and back.
#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <vector>

#include "vulkan/shared.hpp"

namespace relume::vulkan {

// From the best to the last resort.
enum class Route {
  semaphores,   // shared memory; the GPU orders the work and the CPU does not wait
  hand_over,    // shared memory; the CPU waits for the capture, and then for the pass
  host_copies,  // the same waits, and the frame goes through host memory
};

struct Queue {
  VkQueue handle;
  std::uint32_t family;
};

class Shuttle {
 public:
  Shuttle(const Gpu& gpu, const api::Device& importer, Route route, std::size_t bytes);
  Shuttle(const Shuttle&) = delete;
  Shuttle& operator=(const Shuttle&) = delete;

  [[nodiscard]] std::size_t capacity() const { return buffer_.bytes(); }
  [[nodiscard]] bool has_semaphores() const { return finished_.has_value(); }
  [[nodiscard]] relume_image image(const Picture& picture) const { return buffer_.image(picture); }

  // A trip: capture(), then the pass, then restore() whatever became of the pass.
  void capture(Queue queue, const Swapchain& swapchain, std::uint32_t index,
               std::span<const VkSemaphore> waits);

  // Copies the columns from `left` on back into the image, if there are any, and signals.
  void restore(std::uint32_t left, VkSemaphore signal);

  // With semaphores: makes the frame wait for this trip's capture and release its restore.
  void order(relume_frame& frame) const;
  // Releases that restore without the pass.
  void release_restore() const { finished_->force(trip_); }

  [[nodiscard]] bool wait_for_capture(std::chrono::nanoseconds limit) const { return wait(capture_, limit); }
  [[nodiscard]] bool wait_for_restore(std::chrono::nanoseconds limit) const {
    return wait(capture_, limit) && wait(restore_, limit);
  }

 private:
  struct Leg {
    VkCommandBuffer commands = VK_NULL_HANDLE;
    Owned<VkFence> fence;
    bool submitted = false;
  };

  void reset_commands(std::uint32_t family);
  void record(VkCommandBuffer commands, Direction direction, std::uint32_t left) const;
  void record_transfer(VkCommandBuffer commands, Direction direction, std::uint32_t left) const;
  [[nodiscard]] VkBufferMemoryBarrier departure() const;
  [[nodiscard]] VkBufferMemoryBarrier arrival() const;
  void submit(Leg& leg, const VkSubmitInfo& work);
  [[nodiscard]] bool wait(const Leg& leg, std::chrono::nanoseconds limit) const;

  const Gpu& gpu_;
  const DeviceCalls& vk_;
  // Two, so that forcing the second never passes a signal of the first that is still to come.
  std::optional<Timeline> captured_;
  std::optional<Timeline> finished_;
  FrameBuffer buffer_;
  Owned<VkCommandPool> pool_;
  Leg capture_;
  Leg restore_;

  std::uint64_t trip_ = 0;
  Queue queue_{};
  const Swapchain* swapchain_ = nullptr;
  std::uint32_t index_ = 0;
  VkBufferView view_ = VK_NULL_HANDLE;  // null: the driver copies
  std::vector<VkPipelineStageFlags> wait_stages_;
};

}  // namespace relume::vulkan
