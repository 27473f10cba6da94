#include "backends/vulkan/imports.hpp"

namespace relume::vulkan::compute {

std::vector<const char*> import_extensions(const PhysicalDevice& /*gpu*/) { return {}; }

Allocation import_buffer(const Context& /*context*/, const ExternalMemory& /*memory*/,
                         VkBufferUsageFlags /*usage*/) {
  fail(Fault::unsupported, "Vulkan cannot import memory; adopt the Vulkan device that has it");
}

std::unique_ptr<ImportedFence> import_fence(const std::shared_ptr<Context>& /*context*/,
                                            SemaphoreHandleType /*type*/, std::intptr_t /*handle*/) {
  fail(Fault::unsupported, "Vulkan cannot import a semaphore; adopt the Vulkan device that has it");
}

}  // namespace relume::vulkan::compute
