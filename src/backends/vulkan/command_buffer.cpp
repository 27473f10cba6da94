#include "backends/vulkan/command_buffer.hpp"

#include <cstring>

#include "backends/gpu/kernels/frame_arguments.hpp"

namespace relume::vulkan::compute {
namespace {

constexpr VkPipelineStageFlags shaders = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                               copies = VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkPipelineStageFlags everything = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
constexpr VkAccessFlags shader_access = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT;
constexpr VkAccessFlags copy_access = VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
constexpr VkAccessFlags any_access = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;

constexpr std::uint32_t prefetch_threads = 128, prefetch_reads = 16, prefetch_piece_bytes = 64;
constexpr std::uint32_t prefetch_group_bytes = prefetch_threads * prefetch_reads * prefetch_piece_bytes;

class Query final : public Timestamp {
 public:
  explicit Query(std::shared_ptr<Context> context) : context_(std::move(context)) {
    const DeviceCalls& vk = context_->vk();
    pool_ = make(vk.handle, vk.CreateQueryPool, vk.DestroyQueryPool,
                 {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                  .queryType = VK_QUERY_TYPE_TIMESTAMP,
                  .queryCount = 1},
                 "make a timestamp");
  }
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;
  ~Query() override { context_->discard(std::move(pool_)); }

  void record(VkCommandBuffer commands) const {
    if (context_->timestamp_bits == 0) return;
    context_->vk().CmdResetQueryPool(commands, pool_.get(), 0, 1);
    context_->vk().CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool_.get(), 0);
  }

  [[nodiscard]] double milliseconds_since(const Timestamp& earlier) const override {
    const auto start = static_cast<const Query&>(earlier).ticks(), end = ticks();
    if (!start || !end) return 0;
    // The clock may have wrapped round between the two.
    const auto unused_bits = 64 - context_->timestamp_bits;
    const std::int64_t elapsed = static_cast<std::int64_t>((*end - *start) << unused_bits) >> unused_bits;
    return std::max<std::int64_t>(elapsed, 0) * 1e-6 * context_->properties.limits.timestampPeriod;
  }

 private:
  [[nodiscard]] std::optional<std::uint64_t> ticks() const {
    if (context_->timestamp_bits == 0) return std::nullopt;
    const DeviceCalls& vk = context_->vk();
    std::uint64_t value = 0;
    const VkResult result = vk.GetQueryPoolResults(vk.handle, pool_.get(), 0, 1, sizeof value, &value,
                                                   sizeof value, VK_QUERY_RESULT_64_BIT);
    check(result, "read a time");
    return result == VK_SUCCESS ? std::optional(value) : std::nullopt;
  }

  std::shared_ptr<Context> context_;
  Owned<VkQueryPool> pool_;
};

}  // namespace

std::unique_ptr<Timestamp> make_timestamp(std::shared_ptr<Context> context) {
  return std::make_unique<Query>(std::move(context));
}

PipelineForm prefetch_form() {
  return {find_shader(embedded_shaders(), "prefetch"),
          {prefetch_threads, prefetch_reads, prefetch_piece_bytes}};
}

// Prefetching has a shader of its own, and without those fields the arguments just fit.
PushConstants push_constants_of(const gpu::NetworkArguments& arguments) {
  constexpr std::size_t gap = offsetof(gpu::Work, next_streams), rest = sizeof(gpu::Work);
  static_assert(gap + sizeof arguments - rest == sizeof(PushConstants));
  PushConstants bytes;
  std::memcpy(bytes.data(), &arguments, gap);
  std::memcpy(bytes.data() + gap, &arguments.tiling, bytes.size() - gap);
  return bytes;
}

CommandBuffer::CommandBuffer(Resources resources)
    : resources_(std::move(resources)),
      vk_(resources_.context->vk()),
      stage_arguments_(resources_.buffers->allocate(2 * gpu::largest_stage_bytes)) {}

void CommandBuffer::barrier(VkPipelineStageFlags from, VkPipelineStageFlags to, VkAccessFlags access) const {
  const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT, access};
  vk_.CmdPipelineBarrier(handle_, from, to, 0, 1, &memory, 0, nullptr, 0, nullptr);
}

// Beside a copy both stages wait, so that each barrier carries on from the one before it. Between shaders
// that would only slow a graphics queue down.
void CommandBuffer::wait_before(VkPipelineStageFlags next_stage, VkAccessFlags next_access) {
  const VkPipelineStageFlags waiting = (unfinished_ | next_stage) == shaders ? shaders : shaders | copies;
  if (unfinished_ != 0) barrier(unfinished_, waiting, next_access);
  unfinished_ = next_stage;
}

Commands& CommandBuffer::begin(void* command_buffer) {
  if (command_buffer == nullptr) fail(Fault::invalid_argument, "the command buffer is NULL");
  handle_ = static_cast<VkCommandBuffer>(command_buffer);
  barrier(everything, shaders | copies, shader_access | copy_access);
  unfinished_ = 0;
  return *this;
}

void CommandBuffer::end() {
  barrier(shaders | copies, everything | VK_PIPELINE_STAGE_HOST_BIT, any_access | VK_ACCESS_HOST_READ_BIT);
}

VkCommandBuffer CommandBuffer::ready_for_copy() {
  wait_before(copies, copy_access);
  return handle_;
}

void CommandBuffer::copy(BufferPart to, BufferPart from, std::size_t bytes) {
  const VkBufferCopy part{from.offset, to.offset, bytes};
  vk_.CmdCopyBuffer(ready_for_copy(), from.buffer, to.buffer, 1, &part);
}

void CommandBuffer::copy(void* to, const void* from, std::size_t bytes) {
  if (bytes != 0) copy(resources_.buffers->on_device(to), resources_.buffers->on_device(from), bytes);
}

void CommandBuffer::download(void* host, const void* device, std::size_t bytes) {
  if (bytes != 0)
    copy(resources_.buffers->in_staging(host).value(), resources_.buffers->on_device(device), bytes);
}

void CommandBuffer::fill_words(void* device, std::uint32_t value, std::size_t bytes) {
  const BufferPart part = resources_.buffers->on_device(device);
  vk_.CmdFillBuffer(ready_for_copy(), part.buffer, part.offset, bytes, value);
}

void CommandBuffer::fill(void* device, std::uint8_t value, std::size_t bytes) {
  if (bytes != 0) fill_words(device, value * 0x01010101U, round_up<std::size_t>(bytes, 4));
}

void CommandBuffer::timestamp(Timestamp& timestamp) { static_cast<Query&>(timestamp).record(handle_); }

// After a copy of a stage's arguments, later copies to that slot must wait too.
void CommandBuffer::wait_before_shader() {
  wait_before(shaders, (unfinished_ & copies) != 0 ? shader_access | copy_access : shader_access);
}

void CommandBuffer::dispatch(VkPipeline pipeline, Bytes arguments, Size groups) {
  wait_before_shader();
  dispatch_beside(pipeline, arguments, groups);
}

void CommandBuffer::dispatch_beside(VkPipeline pipeline, Bytes arguments, Size groups) {
  unfinished_ |= shaders;
  vk_.CmdBindPipeline(handle_, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vk_.CmdPushConstants(handle_, resources_.pipelines->layout(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                       arguments.size(), arguments.data());
  const int layers = divide_up(groups.width, most_groups);
  vk_.CmdDispatch(handle_, divide_up(groups.width, layers), groups.height, layers);
}

// A stage is too large for push constants. Its bytes are copied beside the work before it, under one barrier.
void CommandBuffer::run_stage(const StageCall& call) {
  if (call.extent.area() == 0) return;
  if (call.bytes > gpu::largest_stage_bytes)
    fail(Fault::invalid_argument, "the stage {} has too many arguments", call.kernel);
  VkPipeline pipeline = resources_.pipelines->stage(call.kernel);
  next_slot_ ^= gpu::largest_stage_bytes;
  const struct {
    std::byte* stage;
    Size extent;
  } arguments{stage_arguments_.get() + next_slot_, call.extent};
  const BufferPart slot = resources_.buffers->on_device(arguments.stage);
  vk_.CmdUpdateBuffer(handle_, slot.buffer, slot.offset, call.bytes, call.stage);
  unfinished_ |= copies;
  dispatch(pipeline, std::as_bytes(std::span(&arguments, 1)),
           {divide_up(call.extent.width, gpu::stage_group_width),
            divide_up(call.extent.height, gpu::stage_group_height)});
}

void CommandBuffer::dispatch(const Dispatch& work) {
  const PushConstants constants = push_constants_of(work.arguments);
  if (work.waits) wait_before_shader();
  dispatch_beside(static_cast<VkPipeline>(work.pipeline), std::as_bytes(std::span(constants)), work.groups);

  // It comes second, so that it takes only the room that the launch leaves.
  const struct {
    const std::uint8_t* weights;
    std::uint64_t bytes;
  } next{work.arguments.work.next_streams, work.arguments.work.next_bytes};
  if (resources_.prefetch == VK_NULL_HANDLE || next.bytes < prefetch_group_bytes) return;
  dispatch_beside(resources_.prefetch, std::as_bytes(std::span(&next, 1)),
                  {static_cast<int>(divide_up<std::uint64_t>(next.bytes, prefetch_group_bytes)), 1});
}

void CommandBuffer::launch(const gpu::Launch& launch) { dispatch(whole(launch)); }

void CommandBuffer::launch(const gpu::Graph& graph) {
  for (const Dispatch& work : dispatches_of(graph)) dispatch(work);
}

}  // namespace relume::vulkan::compute
