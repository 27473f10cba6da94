// One of the program's devices: its queues and swap chains, and the passes that serve them.
#pragma once

#include <map>
#include <mutex>

#include "common/game_device.hpp"
#include "vulkan/depth/finder.hpp"
#include "vulkan/frame_commands.hpp"
#include "vulkan/overlay_painter.hpp"
#include "vulkan/shared_queue.hpp"
#include "vulkan/transport.hpp"

namespace relume::vulkan {

// Any thread may call. Nothing here throws: after a failure, the program's call goes on as it was made.
class Presenter {
 public:
  Presenter(Gpu gpu, SharedQueue& shared_queue, DepthFinder* depth)
      : gpu_(std::move(gpu)), shared_queue_(shared_queue), depth_(depth) {}

  void note_queue(VkQueue queue, std::uint32_t family) noexcept;
  VkResult create_swapchain(const VkSwapchainCreateInfoKHR& request, const VkAllocationCallbacks* allocator,
                            VkSwapchainKHR* handle) noexcept;
  void destroy_swapchain(VkSwapchainKHR handle, const VkAllocationCallbacks* allocator) noexcept;
  VkResult present(VkQueue queue, const VkPresentInfoKHR& request) noexcept;

 private:
  void start(Queue queue);
  void leave_to_proxy();
  void enhance(VkQueue queue, const VkPresentInfoKHR& request, Waits& waits);
  void enhance(Presented image, Waits& waits);
  bool search_for_depth(const Picture& picture);
  std::optional<SceneDepth> find_depth(VkQueue queue, const Picture& picture);
  void add_overlay(VkSwapchainKHR handle, const Presented& image, Waits& waits);

  const Gpu gpu_;
  SharedQueue& shared_queue_;
  DepthFinder* depth_;  // may be null
  bool model_wants_depth_ = false;
  Queue queue_{};  // that showed the first frame
  std::mutex mutex_;
  std::map<VkQueue, std::uint32_t> families_;
  std::map<VkSwapchainKHR, Swapchain> swapchains_;
  std::map<VkSwapchainKHR, OverlayPainter> painters_;  // from a swap chain's first overlay on
  std::optional<hosts::GameDevice> device_;            // from the first frame on
  std::optional<FrameCommands> commands_;
  std::optional<Transport> transport_;
};

}  // namespace relume::vulkan
