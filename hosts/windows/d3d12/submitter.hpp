// Takes frames whose command lists have been submitted through the pass, on a thread of its own.
#pragma once

#include "base/worker.hpp"
#include "common/view.hpp"
#include "windows/d3d12/recorder.hpp"

namespace relume::d3d12 {

// One frame, from its recording until both the game's queue and the pass are done with it.
struct FrameSlot {
  std::shared_ptr<hosts::View> view;
  std::shared_ptr<Storage> storage;
  std::optional<int> slot;           // that it writes; an async frame that finds none free only applies
  std::optional<Residual> borrowed;  // async: what it applies, until its list has run
  std::uint32_t token = 0;
  std::uint64_t epoch = 0;  // a residual fits the frames of its own epoch
  relume_frame frame = relume_frame_init();
  ComPtr<ID3D12Fence> awaited;  // if the queue waits for a fence, it must reach the token whatever happens

  const ID3D12CommandList* list = nullptr;  // only ever compared
  Clock::time_point recorded_at;
  std::uint64_t retired_at = 0;  // a value of the progress fence; 0 until it is submitted
  bool noted = false;

  // The submitter's. Others read them once `delivered` is set.
  std::uint64_t job = 0;
  api::Outcome outcome{RELUME_SKIPPED};
  std::atomic<bool> delivered = false;
};

class Submitter {
 public:
  Submitter(const Recorder& recorder, ID3D12Fence* progress) : recorder_(recorder), progress_(progress) {}

  // One thread at a time.
  void take(const std::shared_ptr<FrameSlot>& frame);
  // The frame will never reach the pass, so the next one must tell of it.
  void leave_out(const FrameSlot& frame);

 private:
  void deliver(FrameSlot& frame);
  [[nodiscard]] relume_status wait_for_capture(const FrameSlot& frame) const;

  const Recorder& recorder_;
  ID3D12Fence* progress_;
  std::uint64_t progress_after_job_ = 0;
  std::atomic<std::uint32_t> missed_flags_ = 0;
  Worker worker_;
};

}  // namespace relume::d3d12
