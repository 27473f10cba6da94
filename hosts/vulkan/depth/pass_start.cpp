#include "vulkan/depth/pass_start.hpp"

namespace relume::vulkan {

RenderPassStart::RenderPassStart(VkRenderPassBeginInfo& request, std::shared_ptr<const RenderPass> pass)
    : pass_(std::move(pass)), framebuffer_(request.framebuffer), area_(request.renderArea) {
  const void* next = request.pNext;
  const auto* given = static_cast<const VkRenderPassAttachmentBeginInfo*>(next);
  if (given != nullptr && given->sType == VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO) {
    views_.assign(given->pAttachments, given->pAttachments + given->attachmentCount);
    next = given->pNext;
  }
  can_pause_ = pass_->resuming && next == nullptr;
  request.renderPass = pass_->storing.get();
}

void RenderPassStart::resume(const DepthCalls& vk, VkCommandBuffer commands) const {
  const VkRenderPassAttachmentBeginInfo views{VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO, nullptr,
                                              static_cast<std::uint32_t>(views_.size()), views_.data()};
  const VkRenderPassBeginInfo request{VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                      views_.empty() ? nullptr : &views, pass_->resuming.get(), framebuffer_,
                                      area_};
  vk.CmdBeginRenderPass(commands, &request, VK_SUBPASS_CONTENTS_INLINE);
}

RenderingStart::RenderingStart(VkRenderingInfo& request)
    : request_(request),
      attachments_(request.pColorAttachments, request.pColorAttachments + request.colorAttachmentCount),
      can_pause_(request.pNext == nullptr && request.flags == 0 && request.viewMask == 0) {
  attachments_.reserve(attachments_.size() + 2);
  request_.pColorAttachments = attachments_.data();
  request_.pDepthAttachment = &attachments_.emplace_back(*request.pDepthAttachment);
  if (request.pStencilAttachment != nullptr)
    request_.pStencilAttachment = &attachments_.emplace_back(*request.pStencilAttachment);
  for (VkRenderingAttachmentInfo& attachment : attachments_) {
    if (attachment.storeOp == VK_ATTACHMENT_STORE_OP_DONT_CARE)
      attachment.storeOp = VK_ATTACHMENT_STORE_OP_STORE;
    can_pause_ &= attachment.pNext == nullptr;
  }
  request = request_;
}

void RenderingStart::resume(const DepthCalls& vk, VkCommandBuffer commands) {
  for (VkRenderingAttachmentInfo& attachment : attachments_) attachment.loadOp = VK_ATTACHMENT_LOAD_OP_LOAD;
  vk.CmdBeginRendering(commands, &request_);
}

}  // namespace relume::vulkan
