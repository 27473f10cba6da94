#pragma once

#include <chrono>

#include "backends/vulkan/command_buffer.hpp"

namespace relume::vulkan::compute {

// Records into command buffers of its own, and submits each when it is full or waited for.
class OwnQueue : public gpu::GpuQueue {
 public:
  explicit OwnQueue(const Resources& resources);
  OwnQueue(const OwnQueue&) = delete;
  OwnQueue& operator=(const OwnQueue&) = delete;
  ~OwnQueue() override;

  // For the next piece of work.
  [[nodiscard]] CommandBuffer& commands();

  void copy(void* to, const void* from, std::size_t bytes) override { commands().copy(to, from, bytes); }
  void fill(void* device, std::uint8_t value, std::size_t bytes) override {
    commands().fill(device, value, bytes);
  }
  void timestamp(Timestamp& timestamp) override { commands().timestamp(timestamp); }
  void run_stage(const StageCall& call) override { commands().run_stage(call); }
  void launch(const gpu::Launch& launch) override { commands().launch(launch); }
  void launch(const gpu::Graph& graph) override {
    for (const Dispatch& work : dispatches_of(graph)) commands().dispatch(work);
  }

  void upload(void* device, const void* host, std::size_t bytes) override;
  void download(void* host, const void* device, std::size_t bytes) override;
  void set_flag(std::uint32_t* flag, std::uint32_t value) override {
    commands().fill_words(flag, value, sizeof value);
  }
  void wait_flag(const std::uint32_t* flag, std::uint32_t value, std::chrono::milliseconds limit,
                 std::uint32_t* timed_out) override;
  void wait(Semaphore& semaphore, std::uint64_t value) override;
  void signal(Semaphore& semaphore, std::uint64_t value) override;
  void finish() override;

 private:
  // A download into memory that the device cannot reach.
  struct Delivery {
    void* host;
    Memory staging;
    std::size_t bytes;
  };

  void open();
  void submit(VkFence fence, TimelinePoint signal = {});
  void hand_over_imports(std::uint32_t from, std::uint32_t to) const;

  CommandBuffer commands_;
  Context& context_;
  const DeviceCalls& vk_;
  Buffers& buffers_;
  Owned<VkCommandPool> pool_;
  Owned<VkFence> finished_;
  std::vector<VkCommandBuffer> handles_;
  std::size_t used_ = 0;  // of those, since the last finish; the last one is being recorded if `pieces_` > 0
  int pieces_ = 0;
  TimelinePoint wait_;             // of the next submission
  std::vector<VkBuffer> imports_;  // which that one takes from the other API, and gives back
  std::vector<Delivery> deliveries_;
  std::shared_ptr<void> discarded_;
};

}  // namespace relume::vulkan::compute
