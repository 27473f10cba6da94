#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <map>
#include <memory>
#include <mutex>

#include "base/portable.hpp"
#include "standin/machine.hpp"

namespace relume::standin {
namespace {

constexpr int host = -1;
constexpr std::size_t alignment = 256;
constexpr std::size_t largest_allocation = std::size_t{16} << 30;

struct Allocation {
  std::size_t bytes;
  int device;
  void* mapping;
  std::size_t mapping_bytes;
  bool imported;
};

std::mutex mutex;

// Never destroyed: the application may free memory while it exits.
std::map<const char*, Allocation>& allocations() {
  static auto* all = new std::map<const char*, Allocation>;
  return *all;
}

void* remember(char* address, const Allocation& allocation) {
  const std::scoped_lock lock(mutex);
  allocations()[address] = allocation;
  count(&Counters::bytes, static_cast<std::int64_t>(allocation.bytes));
  return address;
}

// Poisoned, and between pages that cannot be touched.
void* allocate(std::size_t bytes, int device) {
  require(bytes <= largest_allocation, abi::out_of_memory);
  constexpr std::size_t guard = std::size_t{1} << 20;
  const std::size_t usable = round_up(bytes, static_cast<std::size_t>(sysconf(_SC_PAGESIZE)));
  void* mapping = mmap(nullptr, usable + 2 * guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(mapping != MAP_FAILED, abi::out_of_memory);
  char* first = static_cast<char*>(mapping) + guard;
  require(mprotect(first, usable, PROT_READ | PROT_WRITE) == 0, abi::out_of_memory);
  std::memset(first, 0xFF, usable);
  count(&Counters::allocations, 1);
  return remember(first + usable - round_up(bytes, alignment), {bytes, device, mapping, usable + 2 * guard});
}

// It does not wait for queued work, which the real runtime does not promise either.
void release(void* address, int device) {
  const std::scoped_lock lock(mutex);
  const auto entry = allocations().find(static_cast<const char*>(address));
  require(entry != allocations().end() && entry->second.device == device, invalid_value,
          "freeing what was not allocated in this way");
  const Allocation allocation = allocations().extract(entry).mapped();
  if (allocation.imported && plays_fault("leak")) return;
  munmap(allocation.mapping, allocation.mapping_bytes);
  count(&Counters::bytes, -static_cast<std::int64_t>(allocation.bytes));
}

struct Import : Handle {
  int descriptor;
  std::size_t start;  // in the file
  std::size_t bytes;
};

// Lavapipe's exported files begin with their own length and the offset of their memory.
std::size_t header_bytes(int descriptor, std::uint64_t length) {
  std::uint64_t header[2]{};
  const bool has_header = pread(descriptor, header, sizeof header, 0) == sizeof header && header[0] == length;
  return has_header ? header[1] : 0;
}

}  // namespace

void require_allocated(const void* address, std::size_t bytes) {
  const std::scoped_lock lock(mutex);
  const auto* first = static_cast<const char*>(address);
  auto entry = allocations().upper_bound(first);
  require(entry != allocations().begin(), invalid_value, "an address that is not the device's");
  --entry;
  require(first + bytes <= entry->first + entry->second.bytes, invalid_value, "a range past its allocation");
  if (entry->second.device != host) require_current(entry->second.device);
}

RELUME_HIP_ENTRY abi::Status hipMalloc(void** address, std::size_t bytes) {
  return answer([&] { *address = allocate(bytes, current_device()); });
}

RELUME_HIP_ENTRY abi::Status hipHostMalloc(void** address, std::size_t bytes, unsigned /*flags*/) {
  return answer([&] { *address = allocate(bytes, host); });
}

RELUME_HIP_ENTRY abi::Status hipFree(void* address) {
  return answer([&] { release(address, current_device()); });
}

RELUME_HIP_ENTRY abi::Status hipHostFree(void* address) {
  return answer([&] { release(address, host); });
}

RELUME_HIP_ENTRY abi::Status hipImportExternalMemory(Import** result, const abi::MemoryDescription* memory) {
  return answer([&] {
    require(memory->type == abi::MemoryType::opaque_fd && memory->bytes != 0 && memory->flags <= 1,
            invalid_value);
    const int descriptor = static_cast<int>(memory->handle.value);
    struct stat file{};
    // This is how the real runtime reports any handle that it cannot open.
    require(!plays_fault("import") && fstat(descriptor, &file) == 0 &&
                static_cast<std::uint64_t>(file.st_size) >= memory->bytes,
            abi::out_of_memory);
    count(&Counters::imports, 1);
    // As the real one does, it leaves the caller's descriptor open.
    *result = new Import{{}, dup(descriptor), header_bytes(descriptor, file.st_size), memory->bytes};
  });
}

RELUME_HIP_ENTRY abi::Status hipExternalMemoryGetMappedBuffer(void** address, Import* import,
                                                              const abi::BufferDescription* buffer) {
  return answer([&] {
    require(buffer->flags == 0 && buffer->bytes != 0 && buffer->offset + buffer->bytes <= import->bytes,
            invalid_value);
    const std::size_t length = import->start + import->bytes;
    void* mapping = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, import->descriptor, 0);
    require(mapping != MAP_FAILED, abi::out_of_memory);
    *address = remember(static_cast<char*>(mapping) + import->start + buffer->offset,
                        {buffer->bytes, import->device, mapping, length, true});
  });
}

RELUME_HIP_ENTRY abi::Status hipDestroyExternalMemory(Import* import) {
  return answer([&] { close(std::unique_ptr<Import>(import)->descriptor); });
}

}  // namespace relume::standin
