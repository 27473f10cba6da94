// A Vulkan queue would wait for ever on a semaphore that a failed or stuck job never signals. This thread
// gives that wait its bound.
#pragma once

#include <relume/relume.h>

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "vulkan/shuttle.hpp"

namespace relume::vulkan {

struct Job {
  relume_pass* pass = nullptr;
  std::uint64_t number = 0;

  [[nodiscard]] bool is_running() const {
    return number != 0 && relume_pass_poll(pass, number, nullptr) == RELUME_PENDING;
  }
};

class Watchdog {
 public:
  explicit Watchdog(std::size_t most_jobs);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();  // sees its jobs to their end

  // Releases the shuttle's restore if the job fails or runs past the pass's wait limit.
  void watch(Job job, const Shuttle& shuttle);

  // Returns when the watchdog has let go of this shuttle.
  void wait_for(const Shuttle& shuttle);

 private:
  struct Watched {
    Job job;
    const Shuttle* shuttle;
  };

  void work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Watched> watched_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace relume::vulkan
