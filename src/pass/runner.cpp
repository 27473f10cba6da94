#include "pass/runner.hpp"

#include <chrono>

#include "base/error.hpp"
#include "pass/async_processor.hpp"
#include "pass/pipeline.hpp"
#include "pass/transfers.hpp"

namespace relume::pass {
namespace {

std::uint32_t* word_of(const Sync& sync) { return reinterpret_cast<std::uint32_t*>(sync.flag.get()); }

}  // namespace

Runner::Runner(Context& context, const std::shared_ptr<const Model>& model,
               const relume_pass_options& options)
    : device_(context.device()),
      options_(options),
      queue_(device_.make_queue()),
      receipt_(device_, *queue_),
      queued_(queue_->make_event()),
      arrived_(queue_->make_event()),
      written_(queue_->make_event()) {
  // A driver may load a kernel at its first use, and wait for the whole device to do so. Behind a frame's
  // flag wait that would be a stall, so each is used here.
  load_stages(*queue_);
  Receipt* receipt = receipt_.address();
  queue_->set_flag(&receipt->stamp, 0);
  queue_->wait_flag(&receipt->stamp, 0, std::chrono::milliseconds(0), &receipt->input_late);

  // One pixel through the last stage finds a broken driver before the first frame does.
  Job probe;
  probe.frame.images[colour] = packed_image(frame::Format::rgba8, {1, 1}, &receipt->input_late);
  enqueue_export(*queue_, probe.frame, next_outputs(probe));
  finish();

  const float blend_scale = to_float(model->blend_scale);
  if (options.mode == RELUME_MODE_ASYNC) {
    processor_ = std::make_unique<AsyncProcessor>(device_, *queue_, context.weights_of(model), blend_scale);
  } else {
    processor_ = std::make_unique<Pipeline>(device_, *queue_, context.weights_of(model), blend_scale);
  }
}

frame::Outputs Runner::next_outputs(const Job& job) {
  const auto& images = job.frame.images;
  return {images[result],
          images[residual],
          images[used_exposure],
          job.wait.flag ? &receipt_.address()->input_late : nullptr,
          &receipt_.address()->stamp,
          ++stamp_};
}

void Runner::enqueue_wait(const Sync& sync) {
  if (sync.semaphore) queue_->wait(*sync.semaphore, sync.value);
  if (sync.flag) {
    queue_->wait_flag(word_of(sync), static_cast<std::uint32_t>(sync.value),
                      std::chrono::milliseconds(options_.wait_limit_ms), &receipt_.address()->input_late);
  }
}

void Runner::enqueue_signal(const Sync& sync) {
  signalled_ = true;
  if (sync.flag) queue_->set_flag(word_of(sync), static_cast<std::uint32_t>(sync.value));
  if (sync.semaphore) queue_->signal(*sync.semaphore, sync.value);
  on_signal_();
}

void Runner::finish() {
  receipt_.fetch();
  queue_->finish();
  if (receipt_.fetched().stamp != stamp_) {
    fail(Fault::device, "{}: the driver reported no error, but a kernel wrote nothing", device_.info().id);
  }
}

Outcome Runner::run_or_throw(const Job& job, bool wanted, DumpWriter* dump) {
  Outcome outcome;
  try {
    if (wanted) processor_->reserve(job.frame);
  } catch (...) {
    outcome.status = current_failure();
    wanted = false;
  }

  queue_->record(*queued_);
  enqueue_wait(job.wait);
  enqueue_uploads(*queue_, job);
  if (dump != nullptr) dump->enqueue_inputs(*queue_);
  queue_->record(*arrived_);
  if (wanted) {
    processor_->enqueue(job.frame, next_outputs(job));
  } else {
    enqueue_export(*queue_, job.frame, next_outputs(job));
  }
  queue_->record(*written_);
  if (dump != nullptr) dump->enqueue_outputs(*queue_);
  enqueue_signal(job.signal);
  if (wanted) processor_->fetch_readings();
  enqueue_downloads(*queue_, job);
  finish();
  if (!wanted) return outcome;

  const bool arrived = !job.wait.flag || receipt_.fetched().input_late == 0;
  outcome.report = processor_->conclude(arrived);
  outcome.report.wait_ms = static_cast<float>(arrived_->milliseconds_since(*queued_));
  const std::uint32_t limit = options_.wait_limit_ms;
  if (!arrived) {
    outcome.status = {RELUME_TIMED_OUT, fmt::format("a frame's wait flag was not set within {} ms", limit)};
  } else if (options_.mode != RELUME_MODE_OFFLINE && written_->milliseconds_since(*arrived_) > limit) {
    outcome.status = late_job(options_);
  }
  return outcome;
}

Outcome Runner::run(const Job& job, bool wanted, DumpWriter* dump, std::function<void()> on_signal) noexcept {
  on_signal_ = std::move(on_signal);
  signalled_ = false;
  try {
    return run_or_throw(job, wanted, dump);
  } catch (...) {
    Outcome failed{current_failure()};
    try {
      if (!signalled_) enqueue_signal(job.signal);
      queue_->finish();
    } catch (...) {
      failed.status.code = RELUME_ERROR_DEVICE;  // the queue is lost; the first message has the cause
    }
    return failed;
  }
}

Status late_job(const relume_pass_options& options) {
  return {RELUME_TIMED_OUT,
          fmt::format("a job took longer than the wait limit of {} ms", options.wait_limit_ms)};
}

}  // namespace relume::pass
