#include "windows/d3d12/submitter.hpp"

namespace relume::d3d12 {

void Submitter::take(const std::shared_ptr<FrameSlot>& frame) {
  if (!frame->slot) {
    frame->delivered = true;
    return;
  }
  worker_.post([this, frame] {
    deliver(*frame);
    frame->delivered = true;
  });
}

void Submitter::leave_out(const FrameSlot& frame) {
  missed_flags_ |= RELUME_FRAME_GAP | (frame.frame.flags & RELUME_FRAME_RESET);
}

relume_status Submitter::wait_for_capture(const FrameSlot& frame) const {
  const relume_sync& on_device = frame.frame.wait;
  if (on_device.flag_buffer != nullptr || on_device.semaphore != nullptr) return RELUME_OK;
  if (frame.view->mode() == RELUME_MODE_ASYNC) {
    // A pass that is slower than the game goes on with a new frame, not with one that has waited for it.
    if (frame.retired_at < progress_after_job_) return RELUME_SKIPPED;
    return wait_for(progress_, frame.retired_at, longest_gpu_wait) ? RELUME_OK : RELUME_TIMED_OUT;
  }
  const auto is_captured = [&] { return recorder_.words(*frame.slot).captured == frame.token; };
  const auto is_over = [&] { return progress_->GetCompletedValue() >= frame.retired_at; };
  poll_until([&] { return is_captured() || is_over(); }, longest_gpu_wait);
  return is_captured() && !is_over() ? RELUME_OK : RELUME_TIMED_OUT;
}

// Through the C API, which logs its failures and throws none.
void Submitter::deliver(FrameSlot& frame) {
  relume_pass* pass = frame.view->pass().get();
  relume_status& status = frame.outcome.status;
  status = wait_for_capture(frame);
  frame.frame.flags |= missed_flags_.exchange(0);
  if (status == RELUME_OK) status = relume_pass_submit(pass, &frame.frame, &frame.job);
  if (status != RELUME_OK) leave_out(frame);
  if (status == RELUME_OK) {
    status = relume_pass_wait(pass, frame.job, &frame.outcome.report);
    progress_after_job_ = progress_->GetCompletedValue();
  }

  if (status == RELUME_OK) return frame.storage->slots->mark_done(*frame.slot, frame.token);
  recorder_.words(*frame.slot).refused = frame.token;
  if (frame.awaited) frame.awaited->Signal(frame.token);
}

}  // namespace relume::d3d12
