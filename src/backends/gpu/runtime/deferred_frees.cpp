#include "backends/gpu/runtime/deferred_frees.hpp"

namespace relume::gpu {

void DeferredFrees::add(std::function<void()> free) {
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::move(free));
  if (busy_queues_ == 0) run_all();
}

void DeferredFrees::queue_changes(Activity from, Activity to) {
  const std::lock_guard lock(mutex_);
  busy_queues_ += (to != Activity::idle) - (from != Activity::idle);
  blocking_queues_ += (to == Activity::blocking) - (from == Activity::blocking);
  if (busy_queues_ == 0) run_all();
}

void DeferredFrees::make_room() {
  const std::lock_guard lock(mutex_);
  if (blocking_queues_ == 0) run_all();
}

void DeferredFrees::run_all() {
  if (waiting_.empty()) return;
  wait_for_gpu_();  // the application's own work may use the memory too
  for (const auto& free : waiting_) free();
  waiting_.clear();
}

}  // namespace relume::gpu
