#pragma once

#include "backends/host/host_device.hpp"

namespace relume {

struct HostTimestamp final : Timestamp {
  std::chrono::steady_clock::time_point time;

  [[nodiscard]] double milliseconds_since(const Timestamp& earlier) const override;
};

// Does each piece of work at once, on the calling thread and OpenMP's.
class HostQueue : public Queue {
 public:
  explicit HostQueue(FindRow find_row = nullptr) : find_row_(find_row) {}

  void upload(void* device, const void* host, std::size_t bytes) override { copy(device, host, bytes); }
  void download(void* host, const void* device, std::size_t bytes) override { copy(host, device, bytes); }
  void copy(void* to, const void* from, std::size_t bytes) override;
  void fill(void* device, std::uint8_t value, std::size_t bytes) override;
  void set_flag(std::uint32_t* flag, std::uint32_t value) override;
  void wait_flag(const std::uint32_t* flag, std::uint32_t value, std::chrono::milliseconds limit,
                 std::uint32_t* timed_out) override;
  void wait(Semaphore& semaphore, std::uint64_t value) override;
  void signal(Semaphore& semaphore, std::uint64_t value) override;
  void timestamp(Timestamp& timestamp) override;
  void finish() override {}
  virtual void run_step(const HostEngine& engine, const Step& step, std::byte* arena) {
    engine.run(step, arena);
  }

 protected:
  void run_stage(const StageCall& call) override;

 private:
  FindRow find_row_;
};

}  // namespace relume
