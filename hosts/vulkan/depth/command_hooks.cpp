// The recording and submitting of the program's passes. A draw only adds to a sum.
#include "vulkan/depth/command_table.hpp"
#include "vulkan/depth/hooks.hpp"
#include "vulkan/registry.hpp"
#include "vulkan/session.hpp"

namespace relume::vulkan {
namespace {

using hosts::work_of;
constexpr std::uint64_t unknown_work = work_of(hosts::unknown_vertices);
constexpr std::uint32_t most_unknown_draws = 256;  // where the GPU decides how many

constexpr auto by_vertices = [](std::uint64_t vertices, std::uint32_t instances, auto...) {
  return work_of(vertices * instances);
};
constexpr auto by_list = [](std::uint32_t draws, const auto* list, std::uint32_t instances, auto...) {
  const auto vertices = [&]() -> std::uint64_t {
    if constexpr (requires { list->indexCount; }) {
      return list->indexCount;
    } else {
      return list->vertexCount;
    }
  };
  return draws == 0 ? 0 : draws * work_of(vertices() * instances);
};
constexpr auto by_draws = [](VkBuffer, VkDeviceSize, std::uint32_t draws, auto...) {
  return draws * unknown_work;
};
constexpr auto by_most_draws = [](VkBuffer, VkDeviceSize, VkBuffer, VkDeviceSize, std::uint32_t most,
                                  auto...) { return std::min(most, most_unknown_draws) * unknown_work; };
constexpr auto as_one_draw = [](auto...) { return unknown_work; };

template <auto next, auto weigh, class... Rest>
void draw_on(WatchedCommands& watched, VkCommandBuffer commands, Rest... rest) {
  watched.draw(weigh(rest...));
  (watched.next().*next)(commands, rest...);
}

template <auto next, auto weigh, class... Rest>
[[gnu::cold, gnu::noinline]] void draw_after_miss(VkCommandBuffer commands, Rest... rest) {
  draw_on<next, weigh>(CommandTable::at(commands), commands, rest...);
}

// Both ways end in a jump, so the arguments stay in their registers.
template <auto next, auto weigh, class... Rest>
VKAPI_ATTR void VKAPI_CALL draw(VkCommandBuffer commands, Rest... rest) {
  WatchedCommands* watched = CommandTable::recent_at(commands);
  if (watched == nullptr) return draw_after_miss<next, weigh>(commands, rest...);
  draw_on<next, weigh>(*watched, commands, rest...);
}

template <auto next, int change, class... Rest>
VKAPI_ATTR void VKAPI_CALL scope(VkCommandBuffer commands, Rest... rest) {
  WatchedCommands& watched = CommandTable::at(commands);
  watched.count_open_scopes(change);
  (watched.next().*next)(commands, rest...);
}

// Returns the next layer's calls.
template <class Action>
const DepthCalls& if_searching(VkCommandBuffer commands, Action action) {
  WatchedCommands& watched = CommandTable::at(commands);
  if (watched.is_searching()) attempt([&] { action(watched); });
  return watched.next();
}

VKAPI_ATTR VkResult VKAPI_CALL begin(VkCommandBuffer commands, const VkCommandBufferBeginInfo* request) {
  WatchedCommands& watched = CommandTable::at(commands);
  const VkResult result = watched.next().BeginCommandBuffer(commands, request);
  watched.begin();
  return result;
}

template <auto next, class Request, class... Rest>
VKAPI_ATTR void VKAPI_CALL begin_pass(VkCommandBuffer commands, const Request* request, Rest... rest) {
  Request changed = *request;
  const DepthCalls& vk =
      if_searching(commands, [&](WatchedCommands& watched) { watched.begin_pass(changed); });
  (vk.*next)(commands, &changed, rest...);
}

template <auto next, class... Rest>
VKAPI_ATTR void VKAPI_CALL end_pass(VkCommandBuffer commands, Rest... rest) {
  (CommandTable::at(commands).next().*next)(commands, rest...);
  if_searching(commands, [](WatchedCommands& watched) { watched.end_pass(); });
}

VKAPI_ATTR void VKAPI_CALL set_viewports(VkCommandBuffer commands, std::uint32_t first, std::uint32_t count,
                                         const VkViewport* viewports) {
  if_searching(commands, [&](WatchedCommands& watched) {
    if (first == 0) watched.set_viewport(*viewports);
  }).CmdSetViewport(commands, first, count, viewports);
}

VKAPI_ATTR void VKAPI_CALL set_all_viewports(VkCommandBuffer commands, std::uint32_t count,
                                             const VkViewport* viewports) {
  if_searching(commands, [&](WatchedCommands& watched) {
    watched.set_viewport(*viewports);
  }).CmdSetViewportWithCount(commands, count, viewports);
}

VKAPI_ATTR void VKAPI_CALL clear_attachments(VkCommandBuffer commands, std::uint32_t count,
                                             const VkClearAttachment* all, std::uint32_t areas,
                                             const VkClearRect* area) {
  if_searching(commands, [&](WatchedCommands& watched) {
    for (const VkClearAttachment& each : std::span(all, count)) {
      if ((each.aspectMask & VK_IMAGE_ASPECT_DEPTH_BIT) != 0)
        watched.clear_in_pass(each.clearValue.depthStencil.depth, area->rect);
    }
  }).CmdClearAttachments(commands, count, all, areas, area);
}

VKAPI_ATTR void VKAPI_CALL clear_image(VkCommandBuffer commands, VkImage image, VkImageLayout layout,
                                       const VkClearDepthStencilValue* value, std::uint32_t count,
                                       const VkImageSubresourceRange* parts) {
  if_searching(commands, [&](WatchedCommands& watched) {
    if ((parts->aspectMask & VK_IMAGE_ASPECT_DEPTH_BIT) != 0) watched.clear(image, value->depth);
  }).CmdClearDepthStencilImage(commands, image, layout, value, count, parts);
}

VKAPI_ATTR void VKAPI_CALL execute(VkCommandBuffer commands, std::uint32_t count,
                                   const VkCommandBuffer* secondaries) {
  if_searching(commands, [&](WatchedCommands& watched) {
    for (VkCommandBuffer secondary : std::span(secondaries, count))
      watched.execute(CommandTable::at(secondary));
  }).CmdExecuteCommands(commands, count, secondaries);
}

void note(DepthFinder& finder, VkQueue queue, const VkSubmitInfo& work) {
  for (VkCommandBuffer commands : std::span(work.pCommandBuffers, work.commandBufferCount))
    finder.submitted(queue, CommandTable::at(commands).passes());
}

void note(DepthFinder& finder, VkQueue queue, const VkSubmitInfo2& work) {
  for (const VkCommandBufferSubmitInfo& each :
       std::span(work.pCommandBufferInfos, work.commandBufferInfoCount))
    finder.submitted(queue, CommandTable::at(each.commandBuffer).passes());
}

template <auto next, class Work>
VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, std::uint32_t count, const Work* works, VkFence fence) {
  const Device& device = Devices::all().at(queue);
  if (device.depth->is_searching()) {
    for (const Work& work : std::span(works, count)) attempt([&] { note(*device.depth, queue, work); });
  }
  const auto lock = device.shared_queue->lock(queue);
  return reinterpret_cast<decltype(&submit<next, Work>)>(device.*next)(queue, count, works, fence);
}

}  // namespace

PFN_vkVoidFunction depth_command_hook(std::string_view name) {
  using Next = DepthCalls;
#define RELUME_WITH(call, hook, ...) RELUME_DEPTH_HOOK(call, hook<&Next::call __VA_OPT__(, ) __VA_ARGS__>)
  RELUME_WITH(CmdDraw, draw, by_vertices);
  RELUME_WITH(CmdDrawIndexed, draw, by_vertices);
  RELUME_WITH(CmdDrawMultiEXT, draw, by_list);
  RELUME_WITH(CmdDrawMultiIndexedEXT, draw, by_list);
  RELUME_WITH(CmdDrawIndirect, draw, by_draws);
  RELUME_WITH(CmdDrawIndexedIndirect, draw, by_draws);
  RELUME_WITH(CmdDrawMeshTasksIndirectEXT, draw, by_draws);
  RELUME_WITH(CmdDrawIndirectCount, draw, by_most_draws);
  RELUME_WITH(CmdDrawIndexedIndirectCount, draw, by_most_draws);
  RELUME_WITH(CmdDrawMeshTasksIndirectCountEXT, draw, by_most_draws);
  RELUME_WITH(CmdDrawMeshTasksEXT, draw, as_one_draw);
  RELUME_WITH(CmdBeginQuery, scope, 1);
  RELUME_WITH(CmdBeginQueryIndexedEXT, scope, 1);
  RELUME_WITH(CmdBeginTransformFeedbackEXT, scope, 1);
  RELUME_WITH(CmdBeginConditionalRenderingEXT, scope, 1);
  RELUME_WITH(CmdEndQuery, scope, -1);
  RELUME_WITH(CmdEndQueryIndexedEXT, scope, -1);
  RELUME_WITH(CmdEndTransformFeedbackEXT, scope, -1);
  RELUME_WITH(CmdEndConditionalRenderingEXT, scope, -1);
  RELUME_WITH(CmdBeginRenderPass, begin_pass);
  RELUME_WITH(CmdBeginRenderPass2, begin_pass);
  RELUME_WITH(CmdBeginRendering, begin_pass);
  RELUME_WITH(CmdEndRenderPass, end_pass);
  RELUME_WITH(CmdEndRenderPass2, end_pass);
  RELUME_WITH(CmdEndRendering, end_pass);
#undef RELUME_WITH
  if (name == "vkCmdEndRendering2EXT")
    return reinterpret_cast<PFN_vkVoidFunction>(&end_pass<&Next::CmdEndRendering2EXT, const void*>);
  if (name == "vkCmdEndRendering2KHR")
    return reinterpret_cast<PFN_vkVoidFunction>(&end_pass<&Next::CmdEndRendering2KHR, const void*>);
  RELUME_DEPTH_HOOK(BeginCommandBuffer, begin);
  RELUME_DEPTH_HOOK(CmdSetViewport, set_viewports);
  RELUME_DEPTH_HOOK(CmdSetViewportWithCount, set_all_viewports);
  RELUME_DEPTH_HOOK(CmdClearAttachments, clear_attachments);
  RELUME_DEPTH_HOOK(CmdClearDepthStencilImage, clear_image);
  RELUME_DEPTH_HOOK(CmdExecuteCommands, execute);
  RELUME_DEPTH_HOOK(QueueSubmit, submit<&Device::submit>);
  RELUME_DEPTH_HOOK(QueueSubmit2, submit<&Device::submit_2>);
  return nullptr;
}

}  // namespace relume::vulkan
