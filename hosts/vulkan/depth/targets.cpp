#include "vulkan/depth/targets.hpp"

#include <span>

namespace relume::vulkan {
namespace {

constexpr int extended_usage_type = 1000668002;  // VkImageUsageFlags2CreateInfoKHR, which overrules `usage`

bool is_depth_target(const VkImageCreateInfo& request) {
  return (request.usage & VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT) != 0 &&
         request.imageType == VK_IMAGE_TYPE_2D && request.format != VK_FORMAT_S8_UINT &&
         request.tiling == VK_IMAGE_TILING_OPTIMAL && (request.flags & VK_IMAGE_CREATE_PROTECTED_BIT) == 0 &&
         find_in_chain<std::byte>(request.pNext, extended_usage_type) == nullptr;
}

// Only a plain pass can be cut in two: several subpasses or views keep state that a new start loses.
bool can_resume(const VkRenderPassCreateInfo& request) {
  return request.subpassCount == 1 && request.pNext == nullptr;
}

bool can_resume(const VkRenderPassCreateInfo2& request) {
  return request.subpassCount == 1 && request.pNext == nullptr && request.pSubpasses->viewMask == 0 &&
         std::ranges::none_of(std::span(request.pAttachments, request.attachmentCount),
                              [](const auto& attachment) { return attachment.pNext != nullptr; });
}

template <class Request, class Create>
std::shared_ptr<RenderPass> describe(const DeviceCalls& vk, Request request, Create create) {
  const std::span subpasses(request.pSubpasses, request.subpassCount);
  const auto subpass = std::ranges::find_if(subpasses, [](const auto& each) {
    return each.pDepthStencilAttachment != nullptr &&
           each.pDepthStencilAttachment->attachment != VK_ATTACHMENT_UNUSED;
  });
  if (subpass == subpasses.end()) return nullptr;
  const auto& depth = *subpass->pDepthStencilAttachment;
  std::vector attachments(request.pAttachments, request.pAttachments + request.attachmentCount);
  request.pAttachments = attachments.data();
  auto pass = std::make_shared<RenderPass>(
      depth.attachment, attachments.at(depth.attachment).loadOp, depth.layout,
      attachments.at(depth.attachment).finalLayout,
      std::ranges::any_of(subpasses, [](const auto& each) { return each.colorAttachmentCount > 0; }));

  for (auto& attachment : attachments) {
    for (VkAttachmentStoreOp* store : {&attachment.storeOp, &attachment.stencilStoreOp}) {
      if (*store == VK_ATTACHMENT_STORE_OP_DONT_CARE) *store = VK_ATTACHMENT_STORE_OP_STORE;
    }
  }
  pass->storing = make(vk.handle, create, vk.DestroyRenderPass, request, "make a render pass");
  if (!can_resume(request)) return pass;
  for (auto& attachment : attachments) {
    attachment.loadOp = attachment.stencilLoadOp = VK_ATTACHMENT_LOAD_OP_LOAD;
    attachment.initialLayout = attachment.finalLayout;
  }
  pass->resuming = make(vk.handle, create, vk.DestroyRenderPass, request, "make a render pass");
  return pass;
}

}  // namespace

DepthTargets::DepthTargets(const DepthCalls& vk, const VkPhysicalDeviceMemoryProperties& memory)
    : vk_(vk),
      has_lazy_memory_(
          std::ranges::any_of(std::span(memory.memoryTypes, memory.memoryTypeCount), [](const auto& type) {
            return (type.propertyFlags & VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT) != 0;
          })) {}

// Where there is memory for transient images, the program may insist on it.
VkImageUsageFlags DepthTargets::readable(VkImageUsageFlags usage) const {
  constexpr VkImageUsageFlags transient = VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT;
  if ((usage & VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT) == 0 ||
      (has_lazy_memory_ && (usage & transient) != 0))
    return usage;
  return (usage & ~transient) | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
}

// A shared image must stay as the other side describes it.
VkImageCreateInfo DepthTargets::readable(VkImageCreateInfo request) const {
  const bool is_shared =
      find_in_chain<std::byte>(request.pNext, VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO) != nullptr;
  if (is_depth_target(request) && !is_shared) request.usage = readable(request.usage);
  return request;
}

void DepthTargets::add(VkImage image, const VkImageCreateInfo& request) {
  if (!is_depth_target(request)) return;
  const Size size{static_cast<int>(request.extent.width), static_cast<int>(request.extent.height)};
  images.add(image,
             std::make_shared<DepthImage>(image, hosts::DepthShape{size, request.format, request.samples},
                                          (request.usage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT) != 0));
}

void DepthTargets::add(VkImageView view, const VkImageViewCreateInfo& request) {
  if (auto image = images.find(request.image); image && request.subresourceRange.baseMipLevel == 0)
    views.add(view,
              std::make_shared<DepthView>(view, std::move(image), request.subresourceRange.baseArrayLayer));
}

void DepthTargets::add(VkFramebuffer framebuffer, const VkFramebufferCreateInfo& request) {
  if ((request.flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT) != 0 || !passes.find(request.renderPass)) return;
  framebuffers.add(framebuffer, std::make_shared<std::vector<VkImageView>>(
                                    request.pAttachments, request.pAttachments + request.attachmentCount));
}

void DepthTargets::add(VkRenderPass pass, const VkRenderPassCreateInfo& request) {
  if (auto described = describe(vk_, request, vk_.CreateRenderPass)) passes.add(pass, std::move(described));
}

void DepthTargets::add(VkRenderPass pass, const VkRenderPassCreateInfo2& request) {
  if (auto described = describe(vk_, request, vk_.CreateRenderPass2)) passes.add(pass, std::move(described));
}

}  // namespace relume::vulkan
