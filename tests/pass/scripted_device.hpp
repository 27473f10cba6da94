#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "plan/device.hpp"

namespace relume::test {

using Lanes = std::array<float, feature_lanes>;
using Head = std::array<float, head_channels>;

// A real device with a stand-in for the network, so that a test sees the features and chooses the head. On
// the CPU its queues also keep a clock that only the test moves, take semaphores, and can be made to fail.
class ScriptedDevice : public Device {
 public:
  enum class Launches { work, fail, do_nothing };

  explicit ScriptedDevice(std::shared_ptr<Device> real) : real_(std::move(real)) {}

  std::function<Head(int x, int y, const Lanes&)> head = [](int, int, const Lanes&) { return Head{}; };
  std::function<void()> before_network = [] {};
  std::atomic<Launches> launches = Launches::work;
  std::atomic<bool> network_fits = true;

  // Of the latest run.
  Size field;
  std::vector<Half> features;
  [[nodiscard]] Lanes lanes(int x, int y) const;

  std::atomic<int> allocations = 0;
  std::atomic<int> loads = 0;
  std::vector<std::string> semaphore_calls;  // "wait 3", "signal 4"

  void advance(std::chrono::milliseconds time) { milliseconds_ += time.count(); }
  [[nodiscard]] std::chrono::steady_clock::time_point now() const {
    return std::chrono::steady_clock::time_point(std::chrono::milliseconds(milliseconds_));
  }

  [[nodiscard]] const DeviceInfo& info() const override { return real_->info(); }
  Memory allocate(std::size_t bytes) override { return ++allocations, real_->allocate(bytes); }
  Memory allocate_staging(std::size_t bytes) override {
    return ++allocations, real_->allocate_staging(bytes);
  }
  [[nodiscard]] std::size_t allocated_bytes() const override { return real_->allocated_bytes(); }
  Memory import_memory(const ExternalMemory& memory) override { return real_->import_memory(memory); }
  std::unique_ptr<Semaphore> import_semaphore(SemaphoreHandleType type, std::intptr_t handle) override {
    return info().is_gpu ? real_->import_semaphore(type, handle) : std::make_unique<Semaphore>();
  }
  std::unique_ptr<Queue> make_queue() override;
  std::unique_ptr<Timestamp> make_timestamp() override { return real_->make_timestamp(); }
  std::shared_ptr<const Weights> load(const std::shared_ptr<const Model>& model) override;

 private:
  std::shared_ptr<Device> real_;
  std::atomic<std::int64_t> milliseconds_ = 0;
};

}  // namespace relume::test
