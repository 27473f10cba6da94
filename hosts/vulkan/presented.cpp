#include "vulkan/presented.hpp"

namespace relume::vulkan {

void submit_before_present(const DeviceCalls& vk, VkQueue queue, VkCommandBuffer commands, VkSemaphore done,
                           VkFence fence, Waits& waits) {
  const std::vector<VkPipelineStageFlags> stages(waits.semaphores.size(), VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  const VkSubmitInfo work{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .waitSemaphoreCount = static_cast<std::uint32_t>(stages.size()),
                          .pWaitSemaphores = waits.semaphores.data(),
                          .pWaitDstStageMask = stages.data(),
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands,
                          .signalSemaphoreCount = 1,
                          .pSignalSemaphores = &done};
  check(vk.ResetFences(vk.handle, 1, &fence), "reset a fence");
  check(vk.QueueSubmit(queue, 1, &work, fence), "submit its commands");
  waits.replace_with(done);
}

}  // namespace relume::vulkan
