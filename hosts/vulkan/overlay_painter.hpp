// Puts the overlay on one swap chain's images, after the pass.
#pragma once

#include <optional>

#include "base/files.hpp"
#include "vulkan/overlay_pipeline.hpp"
#include "vulkan/presented.hpp"
#include "vulkan/shared.hpp"

struct ImDrawData;

namespace relume::vulkan {

class OverlayPainter {
 public:
  OverlayPainter(const Gpu& gpu, const Swapchain& swapchain, std::uint32_t queue_family);
  OverlayPainter(const OverlayPainter&) = delete;
  OverlayPainter& operator=(const OverlayPainter&) = delete;
  ~OverlayPainter() { let_go_of_images(); }

  // While ImGui's context is the caller's. `waits` is right afterwards, even if this throws.
  void paint(const ImDrawData& shapes, const Presented& image, Waits& waits);

  // Waits for the painting. The semaphores stay, since presents may still wait on them.
  void let_go_of_images();

 private:
  // Made when the image is first painted on, since a swap chain may put off allocating it.
  struct Canvas {
    Owned<VkImageView> view;
    Owned<VkFramebuffer> framebuffer;
    Owned<VkSemaphore> painted;
    Owned<VkFence> fence;
    bool is_running = false;
    VkCommandBuffer commands = VK_NULL_HANDLE;
    VkDescriptorSet font = VK_NULL_HANDLE, depth_set = VK_NULL_HANDLE;
    std::optional<FrameBuffer> memory;  // the font, the vertices and the indices
    std::optional<FrameBuffer> depth;
    std::optional<DepthReader> depth_reader;
  };

  [[nodiscard]] Canvas make_canvas(VkImage image) const;
  void reserve(Canvas& canvas, Bytes font, std::size_t bytes) const;
  void point_at(VkDescriptorSet set, const FrameBuffer& buffer, std::size_t bytes) const;
  void read_depth(Canvas& canvas, const SceneDepth& depth) const;
  void record(Canvas& canvas, const ImDrawData& shapes, const SceneDepth* depth) const;
  bool wait_for(Canvas& canvas, std::chrono::nanoseconds limit) const;

  const Gpu& gpu_;
  const DeviceCalls& vk_;
  Picture picture_;
  std::uint32_t queue_family_;
  OverlayPipeline pipeline_;
  Owned<VkCommandPool> pool_;
  Owned<VkDescriptorPool> descriptors_;
  std::map<std::uint32_t, Canvas> canvases_;
};

}  // namespace relume::vulkan
