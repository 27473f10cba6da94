#include "backends/vulkan/context.hpp"

#include <utility>

namespace relume::vulkan::compute {
namespace {

VkQueueFamilyProperties family_of(const Handles& handles) {
  const std::vector<VkQueueFamilyProperties> families = handles.gpu.queue_families();
  if (handles.queue_family >= families.size() ||
      (families[handles.queue_family].queueFlags & VK_QUEUE_COMPUTE_BIT) == 0)
    fail(Fault::invalid_argument, "queue family {} cannot run compute shaders", handles.queue_family);
  return families[handles.queue_family];
}

}  // namespace

Context::Context(Handles handles)
    : properties(handles.gpu.properties()),
      timestamp_bits(family_of(handles).timestampValidBits),
      handles_(std::move(handles)) {}

void Context::submit(VkCommandBuffer commands, VkFence fence, TimelinePoint wait, TimelinePoint signal) {
  constexpr VkPipelineStageFlags everything = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const std::uint32_t waits = wait.semaphore != VK_NULL_HANDLE ? 1 : 0,
                      signals = signal.semaphore != VK_NULL_HANDLE ? 1 : 0;
  const VkTimelineSemaphoreSubmitInfo values{
      VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, nullptr, waits, &wait.value, signals, &signal.value};
  const VkSubmitInfo work{VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          waits + signals > 0 ? &values : nullptr,
                          waits,
                          &wait.semaphore,
                          &everything,
                          1,
                          &commands,
                          signals,
                          &signal.semaphore};
  const std::scoped_lock lock(queue_mutex_);
  if (handles_.lock_queue) handles_.lock_queue(true);
  const VkResult result = vk().QueueSubmit(handles_.queue, 1, &work, fence);
  if (handles_.lock_queue) handles_.lock_queue(false);
  check(result, "submit work");
}

std::shared_ptr<void> Context::keep_discarded() {
  const std::scoped_lock lock(discard_mutex_);
  return next_discarded_;
}

void Context::discard(std::shared_ptr<void> object) {
  auto next = std::make_shared<Discarded>();
  const std::scoped_lock lock(discard_mutex_);
  *next_discarded_ = {std::move(object), next};
  next_discarded_.swap(next);  // the old one may end now, after the lock has
}

}  // namespace relume::vulkan::compute
