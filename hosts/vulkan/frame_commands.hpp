// Runs the pass on the program's own device: one submission between its last work and the present.
#pragma once

#include <array>

#include "common/view.hpp"
#include "vulkan/presented.hpp"
#include "vulkan/shared.hpp"

namespace relume::vulkan {

class FrameCommands {
 public:
  FrameCommands(const Gpu& gpu, Queue queue);
  FrameCommands(const FrameCommands&) = delete;
  FrameCommands& operator=(const FrameCommands&) = delete;
  ~FrameCommands() { finish(); }

  // Throws why the frame goes through untouched. `waits` is right afterwards either way.
  void enhance(const std::shared_ptr<hosts::View>& view, const Presented& image, Waits& waits);

  // Reports the frames that have ended, and lets go of their passes.
  void collect();
  void finish() noexcept;

 private:
  struct Slot {
    VkCommandBuffer commands = VK_NULL_HANDLE;
    Owned<VkFence> fence;
    Owned<VkDescriptorPool> descriptors;
    std::shared_ptr<hosts::View> view;  // while the commands run
    std::uint64_t job = 0;
    std::optional<DepthReader> depth_reader;
  };

  struct Room {
    std::shared_ptr<const hosts::PassDevice> device;
    std::optional<FrameBuffer> buffer;
  };

  bool retire(Slot& slot, std::chrono::nanoseconds limit);
  bool retire_all(std::chrono::nanoseconds limit);
  void record(Slot& slot, hosts::View& view, const Presented& image);
  const FrameBuffer& fitted(Room& room, const hosts::View& view, std::size_t bytes);

  const Gpu& gpu_;
  const DeviceCalls& vk_;
  Queue queue_;
  Owned<VkCommandPool> pool_;
  std::array<Slot, hosts::View::recorded_frames> slots_;
  std::size_t next_ = 0;
  Room colour_, depth_;
  std::chrono::steady_clock::time_point presented_at_;
};

}  // namespace relume::vulkan
