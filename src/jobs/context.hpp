#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "base/fork.hpp"
#include "plan/device.hpp"

namespace relume::jobs {

// An open device, and what its passes and buffers share. Any thread may use it.
class Context {
 public:
  explicit Context(std::shared_ptr<Device> device) : device_(std::move(device)) {}

  [[nodiscard]] Device& device() const { return *device_; }

  // Loaded once for as long as any pass holds them.
  std::shared_ptr<const Weights> weights_of(const std::shared_ptr<const Model>& model);

  // Runs work(queue) beside the passes' own queues, and waits for it.
  template <class Work>
  void transfer(Work work) {
    const std::lock_guard lock(transfer_mutex_);
    if (!transfer_queue_) transfer_queue_ = device_->make_queue();
    work(*transfer_queue_);
    transfer_queue_->finish();
  }

  const ProcessMark mark;

 private:
  struct Loaded {
    std::weak_ptr<const Model> model;
    std::weak_ptr<const Weights> weights;
  };

  std::shared_ptr<Device> device_;
  std::mutex loaded_mutex_;
  std::vector<Loaded> loaded_;
  std::mutex transfer_mutex_;
  std::unique_ptr<Queue> transfer_queue_;
};

}  // namespace relume::jobs
