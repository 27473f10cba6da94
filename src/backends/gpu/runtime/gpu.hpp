#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "backends/gpu/wave/family.hpp"
#include "plan/device.hpp"

// What the launcher needs from a GPU, whichever driver is behind it.
namespace relume::gpu {

struct Kernel {
  void* function = nullptr;
  const char* name = "";  // for messages
};

// Every kernel takes one struct by value.
struct Launch {
  Kernel kernel;
  Size groups;
  int threads;
  int dynamic_shared_bytes;
  const void* arguments;
  std::size_t argument_bytes;
  // The kernel waits for its predecessor by itself, so it may start early. Only Hopper's kernels do.
  bool starts_early = false;
};

// Launches that can be sent again with one call.
class Recording {
 public:
  virtual ~Recording() = default;
  virtual void replay() = 0;
};

class GpuQueue : public Queue {
 public:
  virtual void launch(const Launch& launch) = 0;
  // Records what `enqueue` launches, without running it. Where the driver has no graphs that pay, each
  // replay calls `enqueue` instead.
  [[nodiscard]] virtual std::unique_ptr<Recording> record_launches(std::function<void()> enqueue) = 0;
};

// A device whose queues are GpuQueues, with its code object loaded.
class Gpu : public Device {
 public:
  [[nodiscard]] virtual Family family() const = 0;
  // Also allows the kernel that much dynamic shared memory.
  [[nodiscard]] virtual Kernel find_kernel(const std::string& name, int dynamic_shared_bytes) = 0;
};

}  // namespace relume::gpu
