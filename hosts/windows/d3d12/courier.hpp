// Takes frames whose command lists have been submitted through the pass, on a thread of its own.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>

#include "common/engine.hpp"
#include "windows/d3d12/recorder.hpp"

namespace relume::d3d12 {

// One frame, from its recording until both the game's queue and the pass are done with it.
struct Ticket {
  const ID3D12CommandList* list = nullptr;  // only ever compared
  Clock::time_point recorded_at;
  std::uint32_t token = 0;
  std::optional<int> slot;      // that it writes; an async frame that finds none free only applies
  std::optional<int> borrowed;  // async: the slot whose residual it applies
  std::uint64_t epoch = 0;      // a residual fits the frames of its own epoch
  std::shared_ptr<Storage> storage;
  relume_frame frame = relume_frame_init();
  ComPtr<ID3D12Fence>
      awaited;  // if the queue waits for a fence, which must then reach the token whatever happens

  std::uint64_t retired_at = 0;  // the value of the progress fence; 0 until it is submitted
  bool noted = false;

  // The courier's. Others read them once `delivered` is set.
  std::uint64_t job = 0;
  api::Outcome outcome{RELUME_SKIPPED};
  std::atomic<bool> delivered = false;
};

class Courier {
 public:
  Courier(api::Pass& pass, relume_mode mode, std::shared_ptr<Recorder> recorder,
          ComPtr<ID3D12Fence> progress);
  Courier(const Courier&) = delete;
  Courier& operator=(const Courier&) = delete;
  ~Courier();

  void take(std::shared_ptr<Ticket> ticket);

 private:
  void work();
  void deliver(Ticket& ticket);
  [[nodiscard]] bool wait_for_capture(const Ticket& ticket) const;

  api::Pass& pass_;
  const relume_mode mode_;
  const std::shared_ptr<Recorder> recorder_;
  const ComPtr<ID3D12Fence> progress_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<Ticket>> queue_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace relume::d3d12
