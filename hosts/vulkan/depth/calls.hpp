// The next layer's functions that only the search for depth needs.
#pragma once

#include "base/vulkan.hpp"

#define RELUME_DEPTH_CALLS(X)         \
  X(BindImageMemory)                  \
  X(CmdBeginConditionalRenderingEXT)  \
  X(CmdBeginQuery)                    \
  X(CmdBeginQueryIndexedEXT)          \
  X(CmdBeginRenderPass2)              \
  X(CmdBeginRendering)                \
  X(CmdBeginTransformFeedbackEXT)     \
  X(CmdClearAttachments)              \
  X(CmdClearDepthStencilImage)        \
  X(CmdCopyImage)                     \
  X(CmdDraw)                          \
  X(CmdDrawIndexedIndirect)           \
  X(CmdDrawIndexedIndirectCount)      \
  X(CmdDrawIndirect)                  \
  X(CmdDrawIndirectCount)             \
  X(CmdDrawMeshTasksEXT)              \
  X(CmdDrawMeshTasksIndirectCountEXT) \
  X(CmdDrawMeshTasksIndirectEXT)      \
  X(CmdDrawMultiEXT)                  \
  X(CmdDrawMultiIndexedEXT)           \
  X(CmdEndConditionalRenderingEXT)    \
  X(CmdEndQuery)                      \
  X(CmdEndQueryIndexedEXT)            \
  X(CmdEndRenderPass2)                \
  X(CmdEndRendering)                  \
  X(CmdEndTransformFeedbackEXT)       \
  X(CmdExecuteCommands)               \
  X(CmdSetViewport)                   \
  X(CmdSetViewportWithCount)          \
  X(CreateImage)                      \
  X(CreateRenderPass2)                \
  X(DestroyImage)                     \
  X(FreeCommandBuffers)               \
  X(GetDeviceImageMemoryRequirements) \
  X(GetImageMemoryRequirements)

namespace relume::vulkan {

struct DepthCalls : DeviceCalls {
#define RELUME_DECLARE_CALL(name) \
  PFN_vk##name name = reinterpret_cast<PFN_vk##name>(find(handle, "vk" #name));
  RELUME_DEPTH_CALLS(RELUME_DECLARE_CALL)
#undef RELUME_DECLARE_CALL

  // Newer than our headers.
  using EndRendering2 = void (*)(VkCommandBuffer, const void*);
  EndRendering2 CmdEndRendering2EXT = reinterpret_cast<EndRendering2>(find(handle, "vkCmdEndRendering2EXT"));
  EndRendering2 CmdEndRendering2KHR = reinterpret_cast<EndRendering2>(find(handle, "vkCmdEndRendering2KHR"));
};

}  // namespace relume::vulkan
