#pragma once

#include <chrono>

#include "plan/commands.hpp"

namespace relume {

// A semaphore or fence of another API.
class Semaphore {
 public:
  virtual ~Semaphore() = default;
};

// Commands that relume runs itself. Work may still be running when a call returns.
class Queue : public Commands {
 public:
  // Host memory must stay valid until the work is done.
  virtual void upload(void* device, const void* host, std::size_t bytes) = 0;

  // Flag words order work against another API that shares the memory. A wait ends when the word has reached
  // `value`, as a signed 32-bit difference, or at the limit; it stores 1 in `timed_out` then, otherwise 0.
  virtual void set_flag(std::uint32_t* flag, std::uint32_t value) = 0;
  virtual void wait_flag(const std::uint32_t* flag, std::uint32_t value, std::chrono::milliseconds limit,
                         std::uint32_t* timed_out) = 0;

  virtual void wait(Semaphore& semaphore, std::uint64_t value) = 0;
  virtual void signal(Semaphore& semaphore, std::uint64_t value) = 0;

  // Waits for all work.
  virtual void finish() = 0;
};

}  // namespace relume
