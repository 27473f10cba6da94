#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace relume {

// A thread that runs tasks in the order they were posted, under the default floating-point rules whatever its
// maker's are. Any thread may use it. Declare it after the members that its tasks use.
class Worker {
 public:
  Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();  // runs the tasks that are left

  // Returns the task's number, from 1. The task must not throw.
  std::uint64_t post(std::function<void()> task);

  // Posts the task and waits for it. What it throws is thrown here.
  void call(const std::function<void()>& task);

  // Whether that task has run and been destroyed. Task 0 always has.
  [[nodiscard]] bool is_done(std::uint64_t task) const;
  void wait(std::uint64_t task) const;
  void wait_for_all() const;  // that have been posted so far

 private:
  void work();

  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  std::uint64_t posted_ = 0;
  std::uint64_t done_ = 0;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace relume
