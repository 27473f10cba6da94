// The two ways to begin a pass, changed so that its depth can be copied at its end, or in its middle.
#pragma once

#include "vulkan/depth/targets.hpp"

namespace relume::vulkan {

// Each changes the program's request to one that discards nothing, and that may point into the object.
class RenderPassStart {
 public:
  RenderPassStart(VkRenderPassBeginInfo& request, std::shared_ptr<const RenderPass> pass);

  [[nodiscard]] bool can_pause() const { return can_pause_; }
  void pause(const DepthCalls& vk, VkCommandBuffer commands) const { vk.CmdEndRenderPass(commands); }
  void resume(const DepthCalls& vk, VkCommandBuffer commands) const;

 private:
  std::shared_ptr<const RenderPass> pass_;
  VkFramebuffer framebuffer_;
  VkRect2D area_;
  std::vector<VkImageView> views_;  // of an imageless framebuffer
  bool can_pause_;
};

class RenderingStart {
 public:
  explicit RenderingStart(VkRenderingInfo& request);
  RenderingStart(const RenderingStart&) = delete;
  RenderingStart& operator=(const RenderingStart&) = delete;

  [[nodiscard]] bool can_pause() const { return can_pause_; }
  void pause(const DepthCalls& vk, VkCommandBuffer commands) const { vk.CmdEndRendering(commands); }
  void resume(const DepthCalls& vk, VkCommandBuffer commands);

 private:
  VkRenderingInfo request_;
  std::vector<VkRenderingAttachmentInfo> attachments_;  // colours, depth, stencil
  bool can_pause_;
};

}  // namespace relume::vulkan
