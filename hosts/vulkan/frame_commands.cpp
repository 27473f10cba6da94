#include "vulkan/frame_commands.hpp"

#include <relume/relume_vulkan.h>

#include <utility>

#include "common/dlssnr_on_amd_lines.hpp"
#include "vulkan/screen_copy.hpp"
#include "vulkan/session.hpp"

namespace relume::vulkan {

FrameCommands::FrameCommands(const Gpu& gpu, Queue queue)
    : gpu_(gpu),
      vk_(gpu.device),
      queue_(queue),
      pool_(make(vk_.handle, vk_.CreateCommandPool, vk_.DestroyCommandPool,
                 {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                  VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, queue.family},
                 "make a command pool")) {
  const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_.get(),
                                        VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  for (Slot& slot : slots_) {
    check(vk_.AllocateCommandBuffers(vk_.handle, &one, &slot.commands), "make a command buffer");
    slot.fence = make(vk_.handle, vk_.CreateFence, vk_.DestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO},
                      "make a fence");
    slot.descriptors = make_descriptor_pool(vk_);
  }
  session().log().once("interop: the pass is recorded on the program's own device");
}

void FrameCommands::enhance(const std::shared_ptr<hosts::View>& view, const Presented& image, Waits& waits) {
  if (image.queue.handle != queue_.handle)
    fail(Fault::unsupported, "the program presents from a second queue");
  Slot& slot = slots_[next_];
  if (!retire(slot, wait_limit(*view))) fail(Fault::device, hosts::lines::too_many_frames);
  record(slot, *view, image);

  submit_before_present(vk_, queue_.handle, slot.commands, image.swapchain->presentable.at(image.index).get(),
                        slot.fence.get(), waits);
  slot.view = view;
  next_ = (next_ + 1) % slots_.size();
  view->sent();
}

void FrameCommands::record(Slot& slot, hosts::View& view, const Presented& image) {
  const Picture& picture = image.swapchain->picture;
  const auto now = std::chrono::steady_clock::now();
  const bool paused =
      now - std::exchange(presented_at_, now) > longest_pause && view.mode() != RELUME_MODE_OFFLINE;
  relume_frame frame = frame_of(view, picture, paused ? RELUME_FRAME_RESET : 0);

  const VkCommandBufferBeginInfo once{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(vk_.ResetCommandBuffer(slot.commands, 0), "reset its commands");
  check(vk_.BeginCommandBuffer(slot.commands, &once), "record commands");
  check(vk_.ResetDescriptorPool(vk_.handle, slot.descriptors.get(), 0), "reset its descriptors");
  const Recording recording{slot.commands, slot.descriptors.get()};
  const FrameBuffer& colour = fitted(colour_, view, picture.bytes());
  record_copy(vk_, recording, image, colour, Direction::capture, 0);
  frame.colour = frame.result = colour.image(picture);
  if (image.depth != nullptr) {
    const FrameBuffer& buffer = fitted(depth_, view, picture.depth().bytes());
    if (!slot.depth_reader) slot.depth_reader.emplace(vk_);
    slot.depth_reader->record(slot.commands, *image.depth, buffer.handle(), picture.extent);
    frame.depth = buffer.image(picture.depth());
    frame.depth_kind = image.depth->direction;
  }
  const relume_vulkan_images images = relume_vulkan_images_init();
  relume_recorder* recorder = view.recorder().get();
  // A new size or new settings are refused until their memory is there.
  if (relume_vulkan_record(recorder, &frame, &images, slot.commands, &slot.job) != RELUME_OK) {
    if (!retire_all(wait_limit(view))) fail(Fault::device, hosts::lines::too_many_frames);
    api::check(relume_vulkan_prepare(recorder, &frame, &images));
    api::check(relume_vulkan_record(recorder, &frame, &images, slot.commands, &slot.job));
  }
  record_copy(vk_, recording, image, colour, Direction::restore, untouched_columns(view.settings(), picture));
  check(vk_.EndCommandBuffer(slot.commands), "record commands");
}

// One buffer serves all frames, since they run in turn.
const FrameBuffer& FrameCommands::fitted(Room& room, const hosts::View& view, std::size_t bytes) {
  if (room.buffer && room.buffer->bytes() >= bytes && room.device == view.device()) return *room.buffer;
  if (!retire_all(wait_limit(view))) fail(Fault::device, hosts::lines::too_many_frames);
  room.buffer.reset();
  room.device = view.device();
  return room.buffer.emplace(gpu_, bytes, &room.device->device, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
}

// A lost device has nothing left to wait for.
bool FrameCommands::retire(Slot& slot, std::chrono::nanoseconds limit) {
  VkFence fence = slot.fence.get();
  if (!slot.view) return true;
  if (vk_.WaitForFences(vk_.handle, 1, &fence, VK_TRUE, limit.count()) == VK_TIMEOUT) return false;
  const std::shared_ptr<hosts::View> view = std::exchange(slot.view, nullptr);
  attempt([&] { view->retire(slot.job); });
  return true;
}

bool FrameCommands::retire_all(std::chrono::nanoseconds limit) {
  for (std::size_t age = 0; age < slots_.size(); ++age) {
    if (!retire(slots_[(next_ + age) % slots_.size()], limit)) return false;
  }
  return true;
}

void FrameCommands::collect() { retire_all({}); }

void FrameCommands::finish() noexcept { retire_all(patience); }

}  // namespace relume::vulkan
