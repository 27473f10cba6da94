#include "vulkan/shuttle.hpp"

namespace relume::vulkan {
namespace {

constexpr VkPipelineStageFlags all_commands = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
constexpr VkImageLayout presentable = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR;
constexpr VkAccessFlags any_access = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;

VkImageLayout transfer_layout(Direction direction) {
  return direction == Direction::capture ? VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL
                                         : VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
}

VkImageMemoryBarrier transition(VkImage image, VkImageLayout from, VkImageLayout to) {
  return {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
          .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
          .dstAccessMask = to == presentable ? 0 : any_access,
          .oldLayout = from,
          .newLayout = to,
          .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
          .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
          .image = image,
          .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
}

std::optional<Timeline> timeline_for(Route route, const Gpu& gpu, const api::Device& importer) {
  if (route != Route::semaphores) return std::nullopt;
  return std::optional<Timeline>(std::in_place, gpu, importer);
}

}  // namespace

Shuttle::Shuttle(const Gpu& gpu, const api::Device& importer, Route route, std::size_t bytes)
    : gpu_(gpu),
      vk_(gpu.device),
      captured_(timeline_for(route, gpu, importer)),
      finished_(timeline_for(route, gpu, importer)),
      buffer_(gpu, bytes, route == Route::host_copies ? nullptr : &importer) {
  for (Leg* leg : {&capture_, &restore_}) {
    leg->fence = make(vk_.handle, vk_.CreateFence, vk_.DestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO},
                      "make a fence");
  }
}

void Shuttle::capture(Queue queue, const Swapchain& swapchain, std::uint32_t index,
                      std::span<const VkSemaphore> waits) {
  reset_commands(queue.family);
  queue_ = queue;
  swapchain_ = &swapchain;
  index_ = index;
  const bool computes = (gpu_.adapter.queue_families.at(queue.family).queueFlags & VK_QUEUE_COMPUTE_BIT) != 0;
  view_ = swapchain.copy_shader && computes ? buffer_.view(swapchain.picture) : VK_NULL_HANDLE;
  ++trip_;
  record(capture_.commands, Direction::capture, 0);

  wait_stages_.assign(waits.size(), all_commands);
  VkSemaphore signal = captured_ ? captured_->handle() : VK_NULL_HANDLE;
  const VkTimelineSemaphoreSubmitInfo values{.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                             .signalSemaphoreValueCount = 1,
                                             .pSignalSemaphoreValues = &trip_};
  submit(capture_, {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                    .pNext = captured_ ? &values : nullptr,
                    .waitSemaphoreCount = static_cast<std::uint32_t>(waits.size()),
                    .pWaitSemaphores = waits.data(),
                    .pWaitDstStageMask = wait_stages_.data(),
                    .commandBufferCount = 1,
                    .pCommandBuffers = &capture_.commands,
                    .signalSemaphoreCount = captured_ ? 1U : 0U,
                    .pSignalSemaphores = &signal});
}

void Shuttle::restore(std::uint32_t left, VkSemaphore signal) {
  const bool copies = left < swapchain_->picture.extent.width;
  if (copies) record(restore_.commands, Direction::restore, left);

  const bool waits = copies && finished_;
  VkSemaphore wait = waits ? finished_->handle() : VK_NULL_HANDLE;
  const VkTimelineSemaphoreSubmitInfo values{.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                             .waitSemaphoreValueCount = 1,
                                             .pWaitSemaphoreValues = &trip_};
  submit(restore_, {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                    .pNext = waits ? &values : nullptr,
                    .waitSemaphoreCount = waits ? 1U : 0U,
                    .pWaitSemaphores = &wait,
                    .pWaitDstStageMask = &all_commands,
                    .commandBufferCount = copies ? 1U : 0U,
                    .pCommandBuffers = &restore_.commands,
                    .signalSemaphoreCount = 1,
                    .pSignalSemaphores = &signal});
}

void Shuttle::order(relume_frame& frame) const {
  frame.wait = captured_->at(trip_);
  frame.signal = finished_->at(trip_);
}

void Shuttle::reset_commands(std::uint32_t family) {
  if (pool_ && family == queue_.family) {
    check(vk_.ResetCommandPool(vk_.handle, pool_.get(), 0), "reset its commands");
    return;
  }
  pool_.reset();
  auto pool = make(vk_.handle, vk_.CreateCommandPool, vk_.DestroyCommandPool,
                   {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = family},
                   "make a command pool");
  const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool.get(),
                                        VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  for (Leg* leg : {&capture_, &restore_}) {
    check(vk_.AllocateCommandBuffers(vk_.handle, &one, &leg->commands), "make a command buffer");
    check(gpu_.adopt(vk_.handle, leg->commands), "make a command buffer");
  }
  pool_ = std::move(pool);
}

// The image is presentable after either leg, so that a trip can be cut short.
void Shuttle::record(VkCommandBuffer commands, Direction direction, std::uint32_t left) const {
  const VkCommandBufferBeginInfo once{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(vk_.BeginCommandBuffer(commands, &once), "record commands");
  const bool by_shader = view_ != VK_NULL_HANDLE;
  const bool captures = direction == Direction::capture;
  const VkPipelineStageFlags stage =
      by_shader ? VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT : VK_PIPELINE_STAGE_TRANSFER_BIT;
  const VkImageLayout layout = by_shader ? VK_IMAGE_LAYOUT_GENERAL : transfer_layout(direction);
  VkImage image = swapchain_->images.at(index_);
  const VkImageMemoryBarrier take = transition(image, presentable, layout);
  const VkImageMemoryBarrier give_back = transition(image, layout, presentable);
  const VkBufferMemoryBarrier handover = captures ? departure() : arrival();

  vk_.CmdPipelineBarrier(commands, all_commands, stage, 0, 0, nullptr, captures ? 0 : 1, &handover, 1, &take);
  if (by_shader) {
    swapchain_->copy_shader->record(commands, direction, index_, view_, left);
  } else {
    record_transfer(commands, direction, left);
  }
  vk_.CmdPipelineBarrier(commands, stage, all_commands | VK_PIPELINE_STAGE_HOST_BIT, 0, 0, nullptr,
                         captures ? 1 : 0, &handover, 1, &give_back);
  check(vk_.EndCommandBuffer(commands), "record commands");
}

void Shuttle::record_transfer(VkCommandBuffer commands, Direction direction, std::uint32_t left) const {
  const auto [width, height] = swapchain_->picture.extent;
  const VkBufferImageCopy part{.bufferOffset = left * relume_format_bytes(swapchain_->picture.format),
                               .bufferRowLength = width,
                               .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                               .imageOffset = {static_cast<std::int32_t>(left), 0, 0},
                               .imageExtent = {width - left, height, 1}};
  VkImage image = swapchain_->images.at(index_);
  if (direction == Direction::capture) {
    vk_.CmdCopyImageToBuffer(commands, image, transfer_layout(direction), buffer_.handle(), 1, &part);
  } else {
    vk_.CmdCopyBufferToImage(commands, buffer_.handle(), image, transfer_layout(direction), 1, &part);
  }
}

VkBufferMemoryBarrier Shuttle::departure() const {
  const bool exported = buffer_.is_exported();
  return {.sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
          .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
          .dstAccessMask = exported ? 0 : VkAccessFlags{VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT},
          .srcQueueFamilyIndex = exported ? queue_.family : VK_QUEUE_FAMILY_IGNORED,
          .dstQueueFamilyIndex = exported ? VK_QUEUE_FAMILY_EXTERNAL : VK_QUEUE_FAMILY_IGNORED,
          .buffer = buffer_.handle(),
          .size = VK_WHOLE_SIZE};
}

VkBufferMemoryBarrier Shuttle::arrival() const {
  VkBufferMemoryBarrier barrier = departure();
  barrier.dstAccessMask = any_access;
  std::swap(barrier.srcQueueFamilyIndex, barrier.dstQueueFamilyIndex);
  return barrier;
}

void Shuttle::submit(Leg& leg, const VkSubmitInfo& work) {
  VkFence fence = leg.fence.get();
  leg.submitted = false;
  check(vk_.ResetFences(vk_.handle, 1, &fence), "reset a fence");
  check(vk_.QueueSubmit(queue_.handle, 1, &work, fence), "submit a copy");
  leg.submitted = true;
}

// A lost device has nothing left to wait for.
bool Shuttle::wait(const Leg& leg, std::chrono::nanoseconds limit) const {
  VkFence fence = leg.fence.get();
  return !leg.submitted || vk_.WaitForFences(vk_.handle, 1, &fence, VK_TRUE, limit.count()) != VK_TIMEOUT;
}

}  // namespace relume::vulkan
