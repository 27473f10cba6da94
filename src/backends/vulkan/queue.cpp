#include "backends/vulkan/queue.hpp"

#include <cstring>
#include <thread>
#include <tuple>
#include <utility>

#include "backends/vulkan/imports.hpp"

namespace relume::vulkan::compute {
namespace {

// Systems reset a GPU whose submission takes a few seconds, as a whole large picture can on a small GPU.
constexpr int pieces_in_a_submission = 16;

}  // namespace

OwnQueue::OwnQueue(const Resources& resources)
    : commands_(resources),
      context_(*resources.context),
      vk_(context_.vk()),
      buffers_(*resources.buffers),
      pool_(make(
          vk_.handle, vk_.CreateCommandPool, vk_.DestroyCommandPool,
          {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = context_.queue_family()},
          "make a command pool")),
      finished_(make(vk_.handle, vk_.CreateFence, vk_.DestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO},
                     "make a fence")) {}

OwnQueue::~OwnQueue() {
  deliveries_.clear();
  try {
    OwnQueue::finish();
  } catch (const std::exception&) {
    return;  // a lost device has nothing left to wait for
  }
}

void OwnQueue::open() {
  if (used_ == 0) discarded_ = context_.keep_discarded();
  if (used_ == handles_.size()) {
    const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                          pool_.get(), VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer handle = VK_NULL_HANDLE;
    check(vk_.AllocateCommandBuffers(vk_.handle, &one, &handle), "make a command buffer");
    handles_.push_back(handle);
  }
  const VkCommandBufferBeginInfo once{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(vk_.BeginCommandBuffer(handles_[used_], &once), "record commands");
  commands_.begin(handles_[used_++]);
  imports_ = buffers_.imported();
  hand_over_imports(VK_QUEUE_FAMILY_EXTERNAL, context_.queue_family());
}

void OwnQueue::hand_over_imports(std::uint32_t from, std::uint32_t to) const {
  constexpr VkPipelineStageFlags everything = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  for (VkBuffer buffer : imports_) {
    const VkBufferMemoryBarrier change{VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
                                       nullptr,
                                       VK_ACCESS_MEMORY_WRITE_BIT,
                                       VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                       from,
                                       to,
                                       buffer,
                                       0,
                                       VK_WHOLE_SIZE};
    vk_.CmdPipelineBarrier(handles_[used_ - 1], everything, everything, 0, 0, nullptr, 1, &change, 0,
                           nullptr);
  }
}

void OwnQueue::submit(VkFence fence, TimelinePoint signal) {
  pieces_ = 0;
  commands_.end();
  hand_over_imports(context_.queue_family(), VK_QUEUE_FAMILY_EXTERNAL);
  check(vk_.EndCommandBuffer(handles_[used_ - 1]), "record commands");
  context_.submit(handles_[used_ - 1], fence, std::exchange(wait_, {}), signal);
}

CommandBuffer& OwnQueue::commands() {
  if (pieces_ == pieces_in_a_submission) submit(VK_NULL_HANDLE);
  if (pieces_ == 0) open();
  ++pieces_;
  return commands_;
}

void OwnQueue::upload(void* device, const void* host, std::size_t bytes) {
  if (bytes == 0) return;
  CommandBuffer& recording = commands();  // first, so that the staging outlasts its release
  Memory staging;
  if (!buffers_.in_staging(host)) {
    staging = buffers_.allocate_staging(bytes);
    host = std::memcpy(staging.get(), host, bytes);
  }
  recording.copy(buffers_.on_device(device), *buffers_.in_staging(host), bytes);
}

void OwnQueue::download(void* host, const void* device, std::size_t bytes) {
  if (bytes == 0) return;
  if (buffers_.in_staging(host)) return commands().download(host, device, bytes);
  Delivery delivery{host, buffers_.allocate_staging(bytes), bytes};
  commands().download(delivery.staging.get(), device, bytes);
  deliveries_.push_back(std::move(delivery));
}

// Shaders have no clock that could bound a wait, so the host looks at the flag.
void OwnQueue::wait_flag(const std::uint32_t* flag, std::uint32_t value, std::chrono::milliseconds limit,
                         std::uint32_t* timed_out) {
  const Memory copy = buffers_.allocate_staging(sizeof value);
  const auto is_reached = [&] {
    download(copy.get(), flag, sizeof value);
    finish();
    return static_cast<std::int32_t>(*reinterpret_cast<const std::uint32_t*>(copy.get()) - value) >= 0;
  };
  bool reached = is_reached();
  for (const auto end = std::chrono::steady_clock::now() + limit;
       !reached && std::chrono::steady_clock::now() < end;) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    reached = is_reached();
  }
  set_flag(timed_out, reached ? 0 : 1);
}

void OwnQueue::wait(Semaphore& semaphore, std::uint64_t value) {
  if (pieces_ > 0) submit(VK_NULL_HANDLE);
  std::ignore = commands();
  wait_ = {static_cast<ImportedFence&>(semaphore).handle.get(), value};
}

void OwnQueue::signal(Semaphore& semaphore, std::uint64_t value) {
  std::ignore = commands();
  submit(VK_NULL_HANDLE, {static_cast<ImportedFence&>(semaphore).handle.get(), value});
}

void OwnQueue::finish() {
  if (used_ == 0) return;
  const std::vector<Delivery> deliveries = std::exchange(deliveries_, {});
  if (pieces_ == 0) open();
  VkFence fence = finished_.get();
  submit(fence);
  check(vk_.WaitForFences(vk_.handle, 1, &fence, VK_TRUE, UINT64_MAX), "finish its work");
  check(vk_.ResetFences(vk_.handle, 1, &fence), "reset a fence");
  check(vk_.ResetCommandPool(vk_.handle, pool_.get(), 0), "reset its commands");
  used_ = 0;
  for (const Delivery& delivery : deliveries)
    std::memcpy(delivery.host, delivery.staging.get(), delivery.bytes);
  discarded_.reset();
}

}  // namespace relume::vulkan::compute
