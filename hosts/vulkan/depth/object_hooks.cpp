// The making and destroying of whatever leads from a command to a depth image.
#include "vulkan/depth/command_table.hpp"
#include "vulkan/depth/hooks.hpp"
#include "vulkan/registry.hpp"
#include "vulkan/session.hpp"

namespace relume::vulkan {
namespace {

using Allocator = const VkAllocationCallbacks*;

DepthFinder& finder_of(VkDevice device) { return *Devices::all().at(device).depth; }

template <auto next, class Request, class Handle>
VKAPI_ATTR VkResult VKAPI_CALL create(VkDevice device, const Request* request, Allocator allocator,
                                      Handle* handle) {
  DepthFinder& finder = finder_of(device);
  const VkResult result = (finder.vk.*next)(device, request, allocator, handle);
  if (result == VK_SUCCESS) attempt([&] { finder.targets.add(*handle, *request); });
  return result;
}

template <auto next, auto table, class Handle>
VKAPI_ATTR void VKAPI_CALL destroy(VkDevice device, Handle handle, Allocator allocator) {
  DepthFinder& finder = finder_of(device);
  (finder.targets.*table).remove(handle);
  (finder.vk.*next)(device, handle, allocator);
}

// Even while light is off, so that it can be turned on.
VKAPI_ATTR VkResult VKAPI_CALL create_image(VkDevice device, const VkImageCreateInfo* request,
                                            Allocator allocator, VkImage* image) {
  const VkImageCreateInfo readable = finder_of(device).targets.readable(*request);
  return create<&DepthCalls::CreateImage>(device, &readable, allocator, image);
}

VKAPI_ATTR void VKAPI_CALL foresee_image(VkDevice device, const VkDeviceImageMemoryRequirements* request,
                                         VkMemoryRequirements2* needs) {
  const DepthFinder& finder = finder_of(device);
  const VkImageCreateInfo readable = finder.targets.readable(*request->pCreateInfo);
  VkDeviceImageMemoryRequirements changed = *request;
  changed.pCreateInfo = &readable;
  finder.vk.GetDeviceImageMemoryRequirements(device, &changed, needs);
}

// An imageless framebuffer names its images' usage.
VKAPI_ATTR VkResult VKAPI_CALL create_framebuffer(VkDevice device, const VkFramebufferCreateInfo* request,
                                                  Allocator allocator, VkFramebuffer* framebuffer) try {
  VkFramebufferCreateInfo changed = *request;
  VkFramebufferAttachmentsCreateInfo attachments{};
  std::vector<VkFramebufferAttachmentImageInfo> images;
  const auto* given = static_cast<const VkFramebufferAttachmentsCreateInfo*>(request->pNext);
  if (given != nullptr && given->sType == VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENTS_CREATE_INFO) {
    attachments = *given;
    images.assign(given->pAttachmentImageInfos,
                  given->pAttachmentImageInfos + given->attachmentImageInfoCount);
    for (auto& image : images) image.usage = finder_of(device).targets.readable(image.usage);
    attachments.pAttachmentImageInfos = images.data();
    changed.pNext = &attachments;
  }
  return create<&DepthCalls::CreateFramebuffer>(device, &changed, allocator, framebuffer);
} catch (const std::bad_alloc&) {
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

VKAPI_ATTR void VKAPI_CALL free_commands(VkDevice device, VkCommandPool pool, std::uint32_t count,
                                         const VkCommandBuffer* commands) {
  CommandTable::remove({commands, count});
  finder_of(device).vk.FreeCommandBuffers(device, pool, count, commands);
}

VKAPI_ATTR VkResult VKAPI_CALL allocate_commands(VkDevice device, const VkCommandBufferAllocateInfo* request,
                                                 VkCommandBuffer* commands) try {
  DepthFinder& finder = finder_of(device);
  const VkResult result = finder.vk.AllocateCommandBuffers(device, request, commands);
  if (result == VK_SUCCESS)
    CommandTable::add(finder, request->commandPool, {commands, request->commandBufferCount});
  return result;
} catch (const std::bad_alloc&) {
  free_commands(device, request->commandPool, request->commandBufferCount, commands);
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

VKAPI_ATTR void VKAPI_CALL destroy_pool(VkDevice device, VkCommandPool pool, Allocator allocator) {
  const DepthFinder& finder = finder_of(device);
  if (pool != VK_NULL_HANDLE) CommandTable::remove(finder, pool);
  finder.vk.DestroyCommandPool(device, pool, allocator);
}

}  // namespace

PFN_vkVoidFunction depth_object_hook(std::string_view name) {
  using Next = DepthCalls;
  RELUME_DEPTH_HOOK(CreateImage, create_image);
  RELUME_DEPTH_HOOK(GetDeviceImageMemoryRequirements, foresee_image);
  RELUME_DEPTH_HOOK(CreateImageView, create<&Next::CreateImageView>);
  RELUME_DEPTH_HOOK(CreateFramebuffer, create_framebuffer);
  RELUME_DEPTH_HOOK(CreateRenderPass, create<&Next::CreateRenderPass>);
  RELUME_DEPTH_HOOK(CreateRenderPass2, create<&Next::CreateRenderPass2>);
  RELUME_DEPTH_HOOK(DestroyImage, destroy<&Next::DestroyImage, &DepthTargets::images>);
  RELUME_DEPTH_HOOK(DestroyImageView, destroy<&Next::DestroyImageView, &DepthTargets::views>);
  RELUME_DEPTH_HOOK(DestroyFramebuffer, destroy<&Next::DestroyFramebuffer, &DepthTargets::framebuffers>);
  RELUME_DEPTH_HOOK(DestroyRenderPass, destroy<&Next::DestroyRenderPass, &DepthTargets::passes>);
  RELUME_DEPTH_HOOK(AllocateCommandBuffers, allocate_commands);
  RELUME_DEPTH_HOOK(FreeCommandBuffers, free_commands);
  RELUME_DEPTH_HOOK(DestroyCommandPool, destroy_pool);
  return nullptr;
}

}  // namespace relume::vulkan
