#pragma once

#include <atomic>
#include <map>
#include <optional>

#include "backends/vulkan/context.hpp"
#include "plan/device.hpp"

namespace relume::vulkan::compute {

struct BufferPart {
  VkBuffer buffer;
  VkDeviceSize offset;
};

struct Allocation {
  Owned<VkDeviceMemory> memory;
  Owned<VkBuffer> buffer;
};

// A device's memory. Shaders take addresses, but copies take buffers, so each address is remembered with its
// buffer.
class Buffers : public std::enable_shared_from_this<Buffers> {
 public:
  explicit Buffers(std::shared_ptr<Context> context);

  [[nodiscard]] Memory allocate(std::size_t bytes);
  [[nodiscard]] Memory allocate_staging(std::size_t bytes);
  [[nodiscard]] Memory borrow(VkBuffer buffer, std::size_t bytes);
  [[nodiscard]] Memory import(const ExternalMemory& memory);
  [[nodiscard]] std::vector<VkBuffer> imported() const;
  [[nodiscard]] std::size_t allocated_bytes() const { return allocated_; }

  // Fails for an address that none of the above gave.
  [[nodiscard]] BufferPart on_device(const void* address) const;
  [[nodiscard]] std::optional<BufferPart> in_staging(const void* address) const;

 private:
  struct Range {
    VkBuffer buffer;
    std::size_t bytes;
    bool is_imported = false;
  };
  using Ranges = std::multimap<std::uintptr_t, Range>;  // a caller may lend one buffer twice

  [[nodiscard]] std::shared_ptr<Allocation> make_allocation(std::size_t bytes, bool is_staging) const;
  [[nodiscard]] void* address_of(VkBuffer buffer) const;
  [[nodiscard]] Memory enter(Ranges& ranges, void* address, Range range,
                             std::shared_ptr<Allocation> allocation);
  [[nodiscard]] std::optional<BufferPart> find(const Ranges& ranges, const void* address) const;

  std::shared_ptr<Context> context_;
  VkPhysicalDeviceMemoryProperties memory_{};
  mutable std::mutex mutex_;
  Ranges on_device_, staging_;
  std::atomic<std::size_t> allocated_ = 0;
};

}  // namespace relume::vulkan::compute
