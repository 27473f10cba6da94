// Direct3D 12's buffers and fences, on a device of ours. Only Windows has them.
#pragma once

#include "backends/vulkan/buffers.hpp"
#include "plan/queue.hpp"

namespace relume::vulkan::compute {

// Empty unless the driver has all that are needed.
std::vector<const char*> import_extensions(const PhysicalDevice& gpu);

struct ImportedFence final : Semaphore {
  std::shared_ptr<Context> context;
  Owned<VkSemaphore> handle;
};

// Both fail with Fault::unsupported for another kind of handle. The handle stays the caller's.
Allocation import_buffer(const Context& context, const ExternalMemory& memory, VkBufferUsageFlags usage);
std::unique_ptr<ImportedFence> import_fence(const std::shared_ptr<Context>& context, SemaphoreHandleType type,
                                            std::intptr_t handle);

}  // namespace relume::vulkan::compute
