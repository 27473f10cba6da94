// The work of a frame: capture a swap chain's image, run the pass on it, and put the result back.
#pragma once

#include <list>
#include <memory>

#include "common/engine.hpp"
#include "vulkan/watchdog.hpp"

namespace relume::vulkan {

// What a present waits for. The layer consumes the program's semaphores and puts one of its own in their
// place.
using Waits = std::span<const VkSemaphore>;

class Enhancer {
 public:
  // Slow, and makes no Vulkan call, so it may run on any thread.
  Enhancer(const Gpu& gpu, const hosts::Settings& settings, hosts::Log& log);
  Enhancer(const Enhancer&) = delete;
  Enhancer& operator=(const Enhancer&) = delete;
  ~Enhancer();

  [[nodiscard]] const hosts::Settings& settings() const { return settings_; }
  [[nodiscard]] relume_statistics statistics() { return engine_.pass().statistics(); }
  void configure(const hosts::Settings& settings);

  // `waits` is right afterwards, even if this throws. `own` is the storage for it.
  void enhance(Queue queue, const Swapchain& swapchain, std::uint32_t index, Waits& waits, VkSemaphore& own);

  // Returns when the GPU no longer touches any swap chain's image on our behalf.
  void finish_copies() const;

  // The surface's pass may go to another window.
  void forget(VkSurfaceKHR surface);

 private:
  // Each window has a pass, since a pass keeps one size and, when async, one residual.
  struct Window {
    VkSurfaceKHR surface = VK_NULL_HANDLE;
    api::Pass* pass = nullptr;
    Picture prepared;
  };
  struct Berth {
    std::unique_ptr<Shuttle> shuttle;
    Job job;
  };

  Window& window_of(VkSurfaceKHR surface);
  Berth* free_berth(std::size_t bytes);
  std::unique_ptr<Shuttle> make_shuttle(std::size_t bytes);
  bool prepare(Window& window, const Picture& picture, const relume_frame& frame);
  bool run(api::Pass& pass, relume_frame& frame, Berth& berth);
  void take_report();
  [[nodiscard]] std::chrono::nanoseconds wait_limit() const;

  const Gpu& gpu_;
  hosts::Log& log_;
  hosts::Settings settings_;
  Route route_ = Route::semaphores;

  // Members end from the last to the first: the watchdog's waits, then the jobs, then their memory.
  std::list<Berth> berths_;  // the least recently used first
  hosts::Engine engine_;
  std::list<api::Pass> further_passes_;
  std::list<Window> windows_;
  Watchdog watchdog_;

  struct Totals {
    std::uint64_t last_job = 0;
    std::uint64_t reports = 0;
    double network_ms = 0;
    double device_ms = 0;
  } totals_;
};

}  // namespace relume::vulkan
