#pragma once

#include <array>

#include "backends/vulkan/buffers.hpp"
#include "backends/vulkan/pipelines.hpp"
#include "backends/vulkan/schedule.hpp"

namespace relume::vulkan::compute {

// All that one device has.
struct Resources {
  explicit Resources(Handles handles)
      : context(std::make_shared<Context>(std::move(handles))),
        buffers(std::make_shared<Buffers>(context)),
        pipelines(std::make_shared<Pipelines>(context)) {}

  std::shared_ptr<Context> context;
  std::shared_ptr<Buffers> buffers;
  std::shared_ptr<Pipelines> pipelines;
  VkPipeline prefetch = VK_NULL_HANDLE;  // where launches bring their successors' weights into the cache
};

PipelineForm prefetch_form();

std::unique_ptr<Timestamp> make_timestamp(std::shared_ptr<Context> context);

using PushConstants = std::array<std::uint8_t, push_constant_bytes>;
PushConstants push_constants_of(const gpu::NetworkArguments& arguments);

// Records into one VkCommandBuffer after another, with a barrier before each piece of work. All arguments
// travel inside the buffer, so it may run at any time or never. The buffers must run on one queue.
class CommandBuffer final : public Commands, public gpu::Launcher, public CallersCommands {
 public:
  explicit CommandBuffer(Resources resources);

  Commands& begin(void* command_buffer) override;
  void end() override;

  void copy(void* to, const void* from, std::size_t bytes) override;
  void fill(void* device, std::uint8_t value, std::size_t bytes) override;
  void download(void* host, const void* device, std::size_t bytes) override;
  void timestamp(Timestamp& timestamp) override;
  void run_stage(const StageCall& call) override;
  void launch(const gpu::Launch& launch) override;
  void launch(const gpu::Graph& graph) override;

  void copy(BufferPart to, BufferPart from, std::size_t bytes);
  void fill_words(void* device, std::uint32_t value, std::size_t bytes);
  void dispatch(VkPipeline pipeline, Bytes arguments, Size groups);
  void dispatch(const Dispatch& work);

  // Orders a copy that the caller records next after all that came before.
  [[nodiscard]] VkCommandBuffer ready_for_copy();
  [[nodiscard]] const Resources& resources() const { return resources_; }

 private:
  void dispatch_beside(VkPipeline pipeline, Bytes arguments, Size groups);
  void wait_before_shader();
  void wait_before(VkPipelineStageFlags next_stage, VkAccessFlags next_access);
  void barrier(VkPipelineStageFlags from, VkPipelineStageFlags to, VkAccessFlags access) const;

  Resources resources_;
  const DeviceCalls& vk_;
  Memory stage_arguments_;  // two slots, so that one is written while a stage still reads the other
  std::size_t next_slot_ = 0;
  VkCommandBuffer handle_ = VK_NULL_HANDLE;
  VkPipelineStageFlags unfinished_ = 0;  // the stages of the work since the last barrier
};

}  // namespace relume::vulkan::compute
