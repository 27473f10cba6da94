#pragma once

#include <functional>
#include <mutex>
#include <vector>

namespace relume::gpu {

// What a queue is doing, from its first command until it has been finished.
enum class Activity {
  idle,
  working,
  blocking,  // a wait for the GPU might not end, or would spoil a capture
};

// A driver's free waits for the whole GPU, where a job may be waiting for the very thread that frees. So
// frees run only while every queue is idle. Any thread may call.
class DeferredFrees {
 public:
  explicit DeferredFrees(std::function<void()> wait_for_gpu) : wait_for_gpu_(std::move(wait_for_gpu)) {}

  void add(std::function<void()> free);
  void queue_changes(Activity from, Activity to);

  // Before an allocation: waits for mere work, so that passes which never rest together hold no dead memory.
  void make_room();

 private:
  void run_all();

  std::function<void()> wait_for_gpu_;
  std::mutex mutex_;  // held during the frees, so that no queue starts
  std::vector<std::function<void()>> waiting_;
  int busy_queues_ = 0;
  int blocking_queues_ = 0;
};

}  // namespace relume::gpu
