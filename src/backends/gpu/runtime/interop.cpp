#include "backends/gpu/runtime/interop.hpp"

#include <cerrno>
#include <climits>
#include <cstring>

#ifndef _WIN32
#include <fcntl.h>
#include <unistd.h>
#endif

namespace relume::gpu {
namespace {

abi::MemoryType to_abi(MemoryHandleType type) {
  switch (type) {
    case MemoryHandleType::opaque_fd: return abi::MemoryType::opaque_fd;
    case MemoryHandleType::opaque_win32: return abi::MemoryType::opaque_win32;
    case MemoryHandleType::d3d12_heap: return abi::MemoryType::d3d12_heap;
    case MemoryHandleType::d3d12_resource: return abi::MemoryType::d3d12_resource;
  }
  fail(Fault::invalid_argument, "unknown type of memory handle");
}

abi::SemaphoreType to_abi(SemaphoreHandleType type) {
  switch (type) {
    case SemaphoreHandleType::timeline_fd: return abi::SemaphoreType::timeline_fd;
    case SemaphoreHandleType::timeline_win32: return abi::SemaphoreType::timeline_win32;
    case SemaphoreHandleType::d3d12_fence: return abi::SemaphoreType::d3d12_fence;
  }
  fail(Fault::invalid_argument, "unknown type of semaphore handle");
}

void check(const Context& context, abi::Status status, std::string_view action) {
  if (status == abi::success) return;
  fail(Fault::unsupported, "{}: cannot {}: {}", context.info().id, action, context.driver().describe(status));
}

// A driver may take over a file descriptor that it imports, so it gets a duplicate. A Win32 handle stays
// ours.
template <class Import>
abi::Status hand_over(const Context& context, std::intptr_t handle, bool is_descriptor,
                      [[maybe_unused]] bool takes_it, Import import) {
#ifdef _WIN32
  if (is_descriptor) fail(Fault::unsupported, "{}: Windows has no file descriptors", context.info().id);
  return import(handle);
#else
  if (!is_descriptor) fail(Fault::unsupported, "{}: a Win32 handle needs Windows", context.info().id);
  const int duplicate = fcntl(handle >= 0 && handle <= INT_MAX ? handle : -1, F_DUPFD_CLOEXEC, 0);
  if (duplicate < 0) {
    fail(Fault::invalid_argument, "cannot use file descriptor {}: {}", handle, std::strerror(errno));
  }
  const abi::Status status = import(duplicate);
  if (status != abi::success || !takes_it) close(duplicate);
  return status;
#endif
}

}  // namespace

Memory import_memory(Context& context, const ExternalMemory& memory) {
  if (memory.bytes == 0 || memory.offset > memory.allocation_bytes ||
      memory.bytes > memory.allocation_bytes - memory.offset) {
    fail(Fault::invalid_argument, "cannot import {} bytes at offset {} of an allocation of {}", memory.bytes,
         memory.offset, memory.allocation_bytes);
  }
  const Driver& driver = context.driver();
  const bool dedicated = memory.dedicated || memory.type == MemoryHandleType::d3d12_resource;
  abi::MemoryDescription description{.type = to_abi(memory.type),
                                     .bytes = memory.allocation_bytes,
                                     .flags = dedicated ? abi::dedicated_memory : 0};
  abi::ImportedMemory imported = nullptr;
  const auto import = [&](std::intptr_t handle) {
    description.handle.value = handle;
    return context.attempt(driver.import_memory, &imported, &description);
  };
  // HIP maps the memory and never closes the descriptor, which would keep it allocated.
  check(
      context,
      hand_over(context, memory.handle, memory.type == MemoryHandleType::opaque_fd, driver.is_cuda(), import),
      "import the memory");

  // Members go in reverse order: the mapping is freed before the import.
  struct Mapping {
    std::shared_ptr<abi::OpaqueMemory> imported;
    std::shared_ptr<void> address;
  };
  const auto mapping = std::make_shared<Mapping>();
  mapping->imported = context.own(imported, driver.destroy_imported_memory);
  const abi::BufferDescription buffer{.offset = memory.offset, .bytes = memory.bytes};
  void* address = nullptr;
  check(context, context.attempt(driver.map_imported_memory, &address, imported, &buffer),
        "map the imported memory");
  mapping->address = context.own(address, driver.free);
  return {mapping, static_cast<std::byte*>(address)};
}

std::unique_ptr<ImportedSemaphore> import_semaphore(Context& context, SemaphoreHandleType type,
                                                    std::intptr_t handle) {
  abi::SemaphoreDescription description{.type = to_abi(type)};
  abi::ImportedSemaphore imported = nullptr;
  const auto import = [&](std::intptr_t value) {
    description.handle.value = value;
    return context.attempt(context.driver().import_semaphore, &imported, &description);
  };
  const bool is_descriptor = type == SemaphoreHandleType::timeline_fd;
  check(context, hand_over(context, handle, is_descriptor, true, import), "import the semaphore");
  auto semaphore = std::make_unique<ImportedSemaphore>();
  semaphore->handle = context.own(imported, context.driver().destroy_semaphore);
  return semaphore;
}

}  // namespace relume::gpu
