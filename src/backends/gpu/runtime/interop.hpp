#pragma once

#include <memory>

#include "backends/gpu/runtime/context.hpp"

// Memory and semaphores that belong to Vulkan or Direct3D.
namespace relume::gpu {

struct ImportedSemaphore final : Semaphore {
  std::shared_ptr<abi::OpaqueSemaphore> handle;
};

Memory import_memory(Context& context, const ExternalMemory& memory);
std::unique_ptr<ImportedSemaphore> import_semaphore(Context& context, SemaphoreHandleType type,
                                                    std::intptr_t handle);

}  // namespace relume::gpu
