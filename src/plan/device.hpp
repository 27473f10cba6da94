#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/model.hpp"
#include "plan/network.hpp"
#include "plan/queue.hpp"

namespace relume {

struct DeviceInfo {
  bool is_gpu = false;  // its memory is not the host's
  int index = 0;
  std::string id;            // as --device takes it: "cpu", "hip:1"
  std::string name;          // "AMD Radeon RX 9070 XT"
  std::string architecture;  // "gfx1201", "sm_90", "AVX2"
  int compute_units = 0;     // or threads
  std::size_t memory_bytes = 0;
  int driver_version = 0;
  int runtime_version = 0;
  bool integrated = false;
  bool is_software = false;  // a GPU's driver that runs on the CPU
  std::optional<std::array<std::uint8_t, 8>> luid;
  std::optional<std::array<std::uint8_t, 16>> uuid;
  std::string pci_address;  // "0000:03:00.0"
  std::string unusable;     // why it cannot be opened; empty if it can
  std::string shortfall;    // once open: why it runs slower than its features promise
};

// What one back end finds on this machine.
struct DeviceList {
  std::vector<DeviceInfo> devices;  // unusable ones too
  std::string why_empty;
};

// Memory that a device's queues can address. The last owner frees it, once the queues are done with it.
using Memory = std::shared_ptr<std::byte>;

// The caller keeps its handle in every case: a file descriptor is duplicated.
enum class MemoryHandleType { opaque_fd, opaque_win32, d3d12_heap, d3d12_resource };
enum class SemaphoreHandleType { timeline_fd, timeline_win32, d3d12_fence };

struct ExternalMemory {
  MemoryHandleType type;
  std::intptr_t handle;
  std::size_t allocation_bytes;
  std::size_t offset;
  std::size_t bytes;
  bool dedicated;
};

// What a back end is. Any thread may call it, and what it hands out may outlive it.
class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;

  [[nodiscard]] virtual Memory allocate(std::size_t bytes) = 0;
  // Host memory that uploads and downloads reach without making the caller wait.
  [[nodiscard]] virtual Memory allocate_staging(std::size_t bytes) = 0;
  // Of allocate(), weights and arenas included, that have not been freed.
  [[nodiscard]] virtual std::size_t allocated_bytes() const = 0;

  // Both fail with Fault::unsupported and the driver's reason where the device cannot take the handle.
  [[nodiscard]] virtual Memory import_memory(const ExternalMemory& memory) = 0;
  [[nodiscard]] virtual std::unique_ptr<Semaphore> import_semaphore(SemaphoreHandleType type,
                                                                    std::intptr_t handle) = 0;

  [[nodiscard]] virtual std::unique_ptr<Queue> make_queue() = 0;
  // Null for a device that has no such lists.
  [[nodiscard]] virtual std::unique_ptr<CallersCommands> make_callers_commands() { return nullptr; }
  [[nodiscard]] virtual std::unique_ptr<Timestamp> make_timestamp() = 0;

  // By their kernels' names. A device that must compile stages does so now, and not when they are recorded.
  virtual void compile_stages(std::span<const char* const> /*kernels*/) {}
  [[nodiscard]] virtual std::shared_ptr<const Weights> load(const std::shared_ptr<const Model>& model) = 0;
};

}  // namespace relume
