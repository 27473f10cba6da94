#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "base/size.hpp"

namespace relume {

// A reading of the device's clock.
class Timestamp {
 public:
  virtual ~Timestamp() = default;
  [[nodiscard]] virtual double milliseconds_since(
      const Timestamp& earlier) const = 0;  // once both were taken
};

// A frame stage, with its type erased. See Commands::run.
struct StageCall {
  std::string_view kernel;
  const void* stage;
  std::size_t bytes;
  Size extent;
  void (*run_row)(const void* stage, int y, int width);  // for back ends on the host
};

// Where work is recorded: a queue that starts on it at once, or a caller's list that runs later. No call
// waits or allocates, and each piece sees all that those before it wrote. Memory, timestamps and networks
// must be of the same device. One thread at a time may record. A failure throws, here or at a later call.
class Commands {
 public:
  virtual ~Commands() = default;

  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  // From a multiple of 4. It may fill on to the next one, for which every allocation has room.
  virtual void fill(void* device, std::uint8_t value, std::size_t bytes) = 0;
  // Into memory from Device::allocate_staging. A Queue takes any memory, but may then wait.
  virtual void download(void* host, const void* device, std::size_t bytes) = 0;
  virtual void timestamp(Timestamp& timestamp) = 0;

  // Calls stage(x, y) for every point of the extent, in any order. A stage is a plain struct of device
  // addresses and numbers, with `static constexpr const char* kernel` naming its GPU kernel.
  template <class Stage>
  void run(const Stage& stage, Size extent) {
    static_assert(std::is_trivially_copyable_v<Stage>);
    run_stage({Stage::kernel, &stage, sizeof stage, extent, [](const void* erased, int y, int width) {
                 const Stage local = *static_cast<const Stage*>(erased);
                 for (int x = 0; x < width; ++x) local(x, y);
               }});
  }

 protected:
  virtual void run_stage(const StageCall& call) = 0;
};

// Lists of commands that the caller owns and submits: VkCommandBuffers, or streams of CUDA or HIP. What is
// recorded between begin() and end() sees all that the list did before, and is seen by all that follows.
class CallersCommands {
 public:
  virtual ~CallersCommands() = default;
  [[nodiscard]] virtual Commands& begin(void* list) = 0;
  virtual void end() = 0;
};

}  // namespace relume
