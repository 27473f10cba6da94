#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "standin/machine.hpp"

namespace relume::standin {

// Work runs in order on a thread of its own, so that callers run ahead of it as they do of a GPU.
class Stream : public Handle, public std::enable_shared_from_this<Stream> {
 public:
  Stream();
  ~Stream();

  // Work that throws a Refusal fails the stream for good, and later work is dropped.
  void enqueue(std::function<void()> work);
  void wait_until_idle();
  [[nodiscard]] bool idle();
  void require_healthy();

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> work_;  // the first one is running
  abi::Status status_ = abi::success;
  bool closing_ = false;
  std::thread worker_;
};

}  // namespace relume::standin
