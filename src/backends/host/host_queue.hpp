#pragma once

#include "plan/queue.hpp"

namespace relume {

// Does each piece of work at once, on the calling thread and OpenMP's.
class HostQueue : public Queue {
 public:
  void upload(void* device, const void* host, std::size_t bytes) override { copy(device, host, bytes); }
  void download(void* host, const void* device, std::size_t bytes) override { copy(host, device, bytes); }
  void copy(void* to, const void* from, std::size_t bytes) override;
  void fill(void* device, std::uint8_t value, std::size_t bytes) override;
  void set_flag(std::uint32_t* flag, std::uint32_t value) override;
  void wait_flag(const std::uint32_t* flag, std::uint32_t value, std::chrono::milliseconds limit,
                 std::uint32_t* timed_out) override;
  void wait(Semaphore& semaphore, std::uint64_t value) override;
  void signal(Semaphore& semaphore, std::uint64_t value) override;
  std::unique_ptr<Event> make_event() override;
  void record(Event& event) override;
  void finish() override {}

 protected:
  void run_stage(const StageCall& call) override;
};

}  // namespace relume
