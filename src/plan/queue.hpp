#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <type_traits>

#include "base/size.hpp"

namespace relume {

// A point in a queue's work.
class Event {
 public:
  virtual ~Event() = default;
  [[nodiscard]] virtual bool reached() const = 0;                                   // does not wait
  [[nodiscard]] virtual double milliseconds_since(const Event& earlier) const = 0;  // both must be reached
};

// A semaphore or fence of another API.
class Semaphore {
 public:
  virtual ~Semaphore() = default;
};

// A frame stage, with its type erased. See Queue::run.
struct StageCall {
  std::string_view kernel;
  const void* stage;
  std::size_t bytes;
  Size extent;
  void (*run_row)(const void* stage, int y, int width);  // for back ends on the host
};

// Work runs in the order of the calls, and may still be running when a call returns. One thread at a time
// may use a queue, but it need not be the same thread. A failure throws, here or at a later call.
class Queue {
 public:
  virtual ~Queue() = default;

  // Host memory must stay valid until the work is done.
  virtual void upload(void* device, const void* host, std::size_t bytes) = 0;
  virtual void download(void* host, const void* device, std::size_t bytes) = 0;
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void fill(void* device, std::uint8_t value, std::size_t bytes) = 0;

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

  // Flag words order work against another API that shares the memory. A wait ends when the word has reached
  // `value`, as a signed 32-bit difference, or at the limit; it stores 1 in `timed_out` then, otherwise 0.
  virtual void set_flag(std::uint32_t* flag, std::uint32_t value) = 0;
  virtual void wait_flag(const std::uint32_t* flag, std::uint32_t value, std::chrono::milliseconds limit,
                         std::uint32_t* timed_out) = 0;

  virtual void wait(Semaphore& semaphore, std::uint64_t value) = 0;
  virtual void signal(Semaphore& semaphore, std::uint64_t value) = 0;

  [[nodiscard]] virtual std::unique_ptr<Event> make_event() = 0;
  virtual void record(Event& event) = 0;

  // Waits for all work.
  virtual void finish() = 0;

 protected:
  virtual void run_stage(const StageCall& call) = 0;
};

}  // namespace relume
