#include "base/worker.hpp"

#include <cfenv>
#include <future>

namespace relume {

Worker::Worker() : thread_([this] { work(); }) {}

Worker::~Worker() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

std::uint64_t Worker::post(std::function<void()> task) {
  std::unique_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  const std::uint64_t number = ++posted_;
  lock.unlock();
  changed_.notify_all();
  return number;
}

void Worker::call(const std::function<void()>& task) {
  std::packaged_task<void()> packaged(std::cref(task));
  wait(post(std::ref(packaged)));
  packaged.get_future().get();
}

bool Worker::is_done(std::uint64_t task) const {
  const std::lock_guard lock(mutex_);
  return done_ >= task;
}

void Worker::wait(std::uint64_t task) const {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return done_ >= task; });
}

void Worker::wait_for_all() const {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this, last = posted_] { return done_ >= last; });
}

void Worker::work() {
  std::fesetenv(FE_DFL_ENV);  // a new thread inherits its maker's traps and rounding
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return closing_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
    task = nullptr;
    lock.lock();
    ++done_;
    changed_.notify_all();
  }
}

}  // namespace relume
