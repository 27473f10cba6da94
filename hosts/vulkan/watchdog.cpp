#include "vulkan/watchdog.hpp"

#include <algorithm>

namespace relume::vulkan {

Watchdog::Watchdog(std::size_t most_jobs) { watched_.reserve(most_jobs); }

Watchdog::~Watchdog() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

void Watchdog::watch(Job job, const Shuttle& shuttle) {
  const std::scoped_lock lock(mutex_);
  if (!thread_.joinable()) thread_ = std::thread([this] { work(); });
  watched_.push_back({job, &shuttle});
  changed_.notify_all();
}

void Watchdog::wait_for(const Shuttle& shuttle) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock,
                [&] { return std::ranges::find(watched_, &shuttle, &Watched::shuttle) == watched_.end(); });
}

void Watchdog::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return closing_ || !watched_.empty(); });
    if (watched_.empty()) return;
    const auto [job, shuttle] = watched_.front();
    lock.unlock();
    if (relume_pass_wait(job.pass, job.number, nullptr) != RELUME_OK) shuttle->release_restore();
    lock.lock();
    watched_.erase(watched_.begin());
    changed_.notify_all();
  }
}

}  // namespace relume::vulkan
