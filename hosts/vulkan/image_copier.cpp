#include "vulkan/image_copier.hpp"

#include "vulkan/screen_copy.hpp"

namespace relume::vulkan {
namespace {

constexpr VkPipelineStageFlags all_commands = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
constexpr VkDeviceSize mark_bytes = sizeof(std::uint32_t);

std::optional<Timeline> timeline_for(Route route, const Gpu& gpu, const api::Device& importer) {
  if (route != Route::semaphores) return std::nullopt;
  return std::optional<Timeline>(std::in_place, gpu, importer);
}

}  // namespace

ImageCopier::ImageCopier(const Gpu& gpu, const MergeShader& merge, const api::Device& importer, Route route,
                         std::size_t capacity)
    : gpu_(gpu),
      vk_(gpu.device),
      merge_(merge),
      importer_(route == Route::host_copies ? nullptr : &importer),
      capacity_(capacity),
      captured_(timeline_for(route, gpu, importer)),
      finished_(timeline_for(route, gpu, importer)),
      buffer_(gpu, capacity + 2 * mark_bytes, importer_),
      descriptors_(make_descriptor_pool(vk_)) {
  for (Submission* submission : {&capture_, &restore_}) {
    submission->fence = make(vk_.handle, vk_.CreateFence, vk_.DestroyFence,
                             {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, "make a fence");
  }
}

relume_image ImageCopier::result(const Picture& picture) {
  if (!result_) result_.emplace(gpu_, capacity_, importer_);
  return result_->image(picture);
}

void ImageCopier::add_depth(relume_frame& frame, const Presented& image) {
  if (image.depth == nullptr) return;
  if (!depth_) depth_.emplace(gpu_, capacity_, importer_);
  if (!depth_reader_) depth_reader_.emplace(vk_);
  frame.depth = depth_->image(image.swapchain->picture.depth());
  frame.depth_kind = image.depth->direction;
}

void ImageCopier::capture(const Presented& image, std::span<const VkSemaphore> waits) {
  reset_commands(image.queue.family);
  image_ = image;
  ++captures_;
  const Recording recording = begin(capture_);
  vk_.CmdFillBuffer(recording.commands, buffer_.handle(), capacity_, 2 * mark_bytes, 0);
  record_copy(vk_, recording, image_, buffer_, Direction::capture, 0);
  hand_over(recording.commands, buffer_, Direction::capture);
  if (image.depth != nullptr && depth_ && depth_reader_) {
    depth_reader_->record(recording.commands, *image.depth, depth_->handle(),
                          image.swapchain->picture.extent);
    hand_over(recording.commands, *depth_, Direction::capture);
  }
  check(vk_.EndCommandBuffer(recording.commands), "record commands");

  wait_stages_.assign(waits.size(), all_commands);
  VkSemaphore signal = captured_ ? captured_->handle() : VK_NULL_HANDLE;
  const VkTimelineSemaphoreSubmitInfo values{.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                             .signalSemaphoreValueCount = 1,
                                             .pSignalSemaphoreValues = &captures_};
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

void ImageCopier::restore(std::uint32_t left, const ImageCopier* source, VkSemaphore signal) {
  const bool copies = left < image_.swapchain->picture.extent.width;
  if (copies) {
    const Recording recording = begin(restore_);
    hand_over(recording.commands, buffer_, Direction::restore);
    if (source != nullptr) record_merge(recording, *source);
    record_copy(vk_, recording, image_, buffer_, Direction::restore, left);
    check(vk_.EndCommandBuffer(recording.commands), "record commands");
  }

  const bool waits = copies && source == this;
  const std::uint64_t released = released_value();
  VkSemaphore wait = waits ? finished_->handle() : VK_NULL_HANDLE;
  const VkTimelineSemaphoreSubmitInfo values{.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                             .waitSemaphoreValueCount = 1,
                                             .pWaitSemaphoreValues = &released};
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

void ImageCopier::order(relume_frame& frame) const {
  frame.wait = captured_->at(captures_);
  frame.signal = finished_->at(finished_value());
  frame.signal.flag_buffer = buffer_.imported();
  frame.signal.flag_offset = capacity_;
}

void ImageCopier::reset_commands(std::uint32_t family) {
  check(vk_.ResetDescriptorPool(vk_.handle, descriptors_.get(), 0), "reset its descriptors");
  if (pool_ && family == image_.queue.family) {
    check(vk_.ResetCommandPool(vk_.handle, pool_.get(), 0), "reset its commands");
    return;
  }
  pool_.reset();
  auto pool = make(vk_.handle, vk_.CreateCommandPool, vk_.DestroyCommandPool,
                   {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = family},
                   "make a command pool");
  const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool.get(),
                                        VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  for (Submission* submission : {&capture_, &restore_}) {
    check(vk_.AllocateCommandBuffers(vk_.handle, &one, &submission->commands), "make a command buffer");
  }
  pool_ = std::move(pool);
}

Recording ImageCopier::begin(const Submission& submission) const {
  const VkCommandBufferBeginInfo once{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(vk_.BeginCommandBuffer(submission.commands, &once), "record commands");
  return {submission.commands, descriptors_.get()};
}

void ImageCopier::record_merge(Recording recording, const ImageCopier& source) const {
  VkCommandBuffer commands = recording.commands;
  const bool own = &source == this;
  const auto hand_source_over = [&](Direction direction) {
    if (!own) hand_over(commands, source.buffer_, direction);
    hand_over(commands, *source.result_, direction);
  };
  hand_source_over(Direction::restore);
  if (own) {
    // A late job may write its mark at any time, and all pixels must go by one reading of it.
    const VkBufferCopy mark{capacity_, capacity_ + mark_bytes, mark_bytes};
    vk_.CmdCopyBuffer(commands, buffer_.handle(), buffer_.handle(), 1, &mark);
    full_barrier(vk_, commands);
  }
  merge_.record(recording, {buffer_.handle(), source.buffer_.handle(), source.result_->handle(), capacity_},
                image_.swapchain->picture, own ? finished_value() : 0);
  hand_source_over(Direction::capture);
}

// To the pass after a capture, and back from it for a restore.
void ImageCopier::hand_over(VkCommandBuffer commands, const FrameBuffer& buffer, Direction direction) const {
  const bool exported = importer_ != nullptr;
  VkBufferMemoryBarrier change{
      .sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = exported ? 0 : VkAccessFlags{VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT},
      .srcQueueFamilyIndex = exported ? image_.queue.family : VK_QUEUE_FAMILY_IGNORED,
      .dstQueueFamilyIndex = exported ? VK_QUEUE_FAMILY_EXTERNAL : VK_QUEUE_FAMILY_IGNORED,
      .buffer = buffer.handle(),
      .size = VK_WHOLE_SIZE};
  if (direction == Direction::restore) {
    change.dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    std::swap(change.srcQueueFamilyIndex, change.dstQueueFamilyIndex);
  }
  vk_.CmdPipelineBarrier(commands, all_commands, all_commands | VK_PIPELINE_STAGE_HOST_BIT, 0, 0, nullptr, 1,
                         &change, 0, nullptr);
}

void ImageCopier::submit(Submission& submission, const VkSubmitInfo& work) {
  VkFence fence = submission.fence.get();
  submission.submitted = false;
  check(vk_.ResetFences(vk_.handle, 1, &fence), "reset a fence");
  check(vk_.QueueSubmit(image_.queue.handle, 1, &work, fence), "submit a copy");
  submission.submitted = true;
}

// A lost device has nothing left to wait for.
bool ImageCopier::wait(const Submission& submission, std::chrono::nanoseconds limit) const {
  VkFence fence = submission.fence.get();
  return !submission.submitted ||
         vk_.WaitForFences(vk_.handle, 1, &fence, VK_TRUE, limit.count()) != VK_TIMEOUT;
}

}  // namespace relume::vulkan
