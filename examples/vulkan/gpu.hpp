#pragma once

#include <vulkan/vulkan.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

// The Vulkan that any engine has already: a device, a queue, buffers and one timeline semaphore.
namespace example {

struct Adapter {
  VkPhysicalDevice handle;
  std::string name;
  std::array<std::uint8_t, VK_UUID_SIZE> uuid;
};

class Instance {
 public:
  Instance();
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance() { vkDestroyInstance(instance_, nullptr); }

  [[nodiscard]] std::vector<Adapter> adapters() const;  // at least one

 private:
  VkInstance instance_{};
};

struct Buffer {
  VkBuffer handle{};
  VkDeviceMemory memory{};  // dedicated
  VkDeviceSize allocation_bytes = 0;
  std::byte* mapped = nullptr;
};

class Gpu {
 public:
  explicit Gpu(const Adapter& adapter);
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  // They live as long as the Gpu.
  Buffer make_exportable_buffer(VkDeviceSize bytes);
  Buffer make_mapped_buffer(VkDeviceSize bytes);

  // File descriptors for the caller to close. These throw where the driver cannot export.
  [[nodiscard]] int export_memory(const Buffer& buffer) const;
  [[nodiscard]] int export_timeline() const;

  // Runs the commands once the timeline has reached `after`, and then raises it to `after` + 1.
  void submit(std::uint64_t after, const std::function<void(VkCommandBuffer)>& record);
  void wait(std::uint64_t value) const;
  void signal(std::uint64_t value) const;

  // Hands a buffer to whatever is outside Vulkan, and takes it back.
  void release(VkCommandBuffer commands, const Buffer& buffer) const;
  void acquire(VkCommandBuffer commands, const Buffer& buffer) const;

 private:
  Buffer make_buffer(VkDeviceSize bytes, bool exportable, VkMemoryPropertyFlags properties);

  VkPhysicalDevice physical_;
  bool exports_memory_;
  bool exports_timeline_;
  std::uint32_t family_ = 0;  // the first one can transfer on every driver that draws
  VkDevice device_{};
  VkQueue queue_{};
  VkSemaphore timeline_{};
  VkCommandPool pool_{};
  std::array<VkCommandBuffer, 4> commands_{};
  std::array<std::uint64_t, 4> done_at_{};
  std::size_t submissions_ = 0;
  std::vector<Buffer> buffers_;
};

}  // namespace example
