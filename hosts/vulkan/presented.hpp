// A frame on its way to the screen, and the rules for it that hold on every route.
#pragma once

#include <chrono>
#include <cmath>
#include <span>

#include "common/view.hpp"
#include "vulkan/depth/scene_depth.hpp"
#include "vulkan/swapchain.hpp"

namespace relume::vulkan {

inline constexpr std::chrono::seconds patience{60};             // where no real-time limit applies
inline constexpr std::chrono::milliseconds longest_pause{500};  // between frames that share a past

struct Queue {
  VkQueue handle;
  std::uint32_t family;
};

struct Presented {
  Queue queue{};
  const Swapchain* swapchain = nullptr;
  std::uint32_t index = 0;
  const SceneDepth* depth = nullptr;  // only during the present
};

// What a present waits for. The layer consumes the program's semaphores and puts one of its own in their
// place.
struct Waits {
  std::span<const VkSemaphore> semaphores;
  VkSemaphore own = VK_NULL_HANDLE;

  void replace_with(VkSemaphore semaphore) {
    own = semaphore;
    semaphores = {&own, 1};
  }
};

// Runs the commands after all that the present waits for, and has it wait for them instead.
void submit_before_present(const DeviceCalls& vk, VkQueue queue, VkCommandBuffer commands, VkSemaphore done,
                           VkFence fence, Waits& waits);

inline std::chrono::nanoseconds wait_limit(const hosts::View& view) {
  return view.mode() == RELUME_MODE_OFFLINE ? patience
                                            : std::chrono::milliseconds(view.settings().wait_limit_ms);
}

inline relume_frame frame_of(hosts::View& view, const Picture& picture, std::uint32_t flags = 0) {
  relume_frame frame = relume_frame_init();
  frame.encoding = picture.encoding;
  frame.flags = RELUME_FRAME_ESTIMATE_MOTION | flags;
  view.complete(frame);
  return frame;
}

inline std::uint32_t untouched_columns(const hosts::Settings& settings, const Picture& picture) {
  return settings.split_view ? std::lround(settings.split_position * picture.extent.width) : 0;
}

}  // namespace relume::vulkan
