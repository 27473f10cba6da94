#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "plan/device.hpp"

namespace relume::pass {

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

// Memory that is allocated again only when it has to grow. Its content does not survive that.
class Reservation {
 public:
  enum class Kind { device, staging };

  void reserve(Device& device, std::size_t bytes, Kind kind = Kind::device);
  void release() { *this = {}; }

  [[nodiscard]] const Memory& memory() const { return memory_; }
  template <class Value>
  [[nodiscard]] Value* as() const {
    return reinterpret_cast<Value*>(memory_.get());
  }

 private:
  Memory memory_;
  std::size_t bytes_ = 0;
};

// A small struct that kernels write, with a copy that the host can read once the queue has finished.
template <class Value>
class Mirrored {
 public:
  Mirrored(Device& device, Queue& queue) : queue_(queue) {
    on_device_.reserve(device, sizeof(Value));
    on_host_.reserve(device, sizeof(Value), Reservation::Kind::staging);
    queue.fill(address(), 0, sizeof(Value));
  }

  [[nodiscard]] Value* address() const { return on_device_.as<Value>(); }
  void fetch() { queue_.download(on_host_.as<Value>(), address(), sizeof(Value)); }
  [[nodiscard]] const Value& fetched() const { return *on_host_.as<Value>(); }

 private:
  Queue& queue_;
  Reservation on_device_;
  Reservation on_host_;
};

}  // namespace relume::pass
