#include "jobs/job_queue.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "pass/settings.hpp"

namespace relume::jobs {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds longest_pause{500};  // between frames that share a history

relume_pass_options checked(relume_pass_options options) {
  pass::check_range("mode", options.mode, RELUME_MODE_OFFLINE, RELUME_MODE_ASYNC);
  pass::check_range("queue_length", options.queue_length, 1, 16);
  pass::check_range("wait_limit_ms", options.wait_limit_ms, 50, 1000);
  return options;
}

// A dump that cannot be written must not cost the frame.
template <class Action>
bool try_dumping(Action action) {
  try {
    action();
    return true;
  } catch (...) {
    log(RELUME_LOG_WARNING, "dump: " + current_failure().message);
    return false;
  }
}

std::uint32_t* word_of(const Sync& sync) { return reinterpret_cast<std::uint32_t*>(sync.flag.get()); }

}  // namespace

JobQueue::JobQueue(std::shared_ptr<Context> context, const pass::Models& models,
                   const relume_pass_options& options, Clock clock, bool logs)
    : context_(std::move(context)),
      options_(checked(options)),
      clock_(std::move(clock)),
      slots_(options_.queue_length),
      outcomes_(logs),
      queue_(context_->device().make_queue()),
      recorder_(options_.mode == RELUME_MODE_ASYNC
                    ? AnyRecorder(std::in_place_type<LatestResidual>, context_, models)
                    : AnyRecorder(std::in_place_type<pass::FrameRecorder>, context_->device(), models,
                                  std::bind_front(&Context::weights_of, context_.get()), 1)),
      receipt_(context_->device().allocate(sizeof(Receipt))),
      receipt_copy_(context_->device()),
      queued_(context_->device().make_timestamp()),
      arrived_(context_->device().make_timestamp()),
      written_(context_->device().make_timestamp()) {
  // A driver may load a kernel at its first use, and wait for the whole device to do so. Behind a frame's
  // flag wait that would be a stall, so each is used here.
  auto& [input_late, stamp] = *receipt();
  queue_->fill(receipt_.get(), 0, sizeof(Receipt));
  pass::load_stages(*queue_);
  queue_->set_flag(&stamp, 0);
  queue_->wait_flag(&stamp, 0, milliseconds(0), &input_late);

  // One pixel through the last stage finds a broken driver before the first frame does.
  Frame probe;
  probe.images[colour] = pass::packed_image(frame::Format::rgba8, {1, 1}, &input_late);
  ask_for_receipt(probe, false);
  pass::record_export(*queue_, probe);
  finish(probe);
}

void JobQueue::configure(const relume_settings& settings) {
  const Lock submitting(submit_mutex_);
  settings_ = pass::checked(settings);
}

void JobQueue::dump(const std::filesystem::path& folder, std::uint32_t frames) {
  if (options_.mode == RELUME_MODE_ASYNC) {
    fail(Fault::unsupported, "an async pass cannot dump: its frames get other frames' residuals");
  }
  const Lock submitting(submit_mutex_);
  dump_folder_ = std::make_shared<DumpFolder>(folder);
  frames_to_dump_ = frames;
  if (frames > 0) next_flags_ |= RELUME_FRAME_RESET;
}

Status JobQueue::prepare(const relume_frame& given) {
  const Lock submitting(submit_mutex_);
  Job job = make_job(*context_, given, settings_);
  Lock lock(mutex_);
  if (!wait_within_limit(lock, [&] { return outcomes_.finished() == outcomes_.submitted(); })) return late();
  if (outcomes_.stopped().code != RELUME_OK) return outcomes_.stopped();
  lock.unlock();
  for (Slot& slot : slots_) reserve_transfers(context_->device(), job, slot.staging, on_device_);
  warm_up(job.frame);
  return {};
}

void JobQueue::warm_up(const Frame& frame) {
  worker_.call([&] {
    if (auto* latest = std::get_if<LatestResidual>(&recorder_)) return latest->warm_up(frame);
    auto& recorder = std::get<pass::FrameRecorder>(recorder_);
    recorder.prepare(frame);
    if (context_->device().info().is_gpu) recorder.record_warm_up(*queue_);
    queue_->finish();
  });
}

Status JobQueue::submit(const relume_frame& given, std::uint64_t& number) {
  const Lock submitting(submit_mutex_);
  Status status;
  try {
    status = admit(given, number);
  } catch (...) {
    status = current_failure();
  }
  if (status.code == RELUME_OK) return status;

  // An async pass is there to ride out a busy device, so a skipped frame does not cost it its residual.
  const bool keeps_residual = status.code == RELUME_SKIPPED && options_.mode == RELUME_MODE_ASYNC;
  next_flags_ |=
      (keeps_residual ? RELUME_FRAME_GAP : RELUME_FRAME_RESET) | (given.flags & RELUME_FRAME_RESET);
  const Lock lock(mutex_);
  outcomes_.add_skip(status);
  return status;
}

std::uint64_t JobQueue::submit(const Frame& frame) { return post(slots_.front(), {.frame = frame}); }

Status JobQueue::admit(const relume_frame& given, std::uint64_t& number) {
  Job job = make_job(*context_, given, settings_);
  Lock lock(mutex_);
  // The first, so that a caller who waits for each job needs staging for only one.
  const auto free_slot = [&] { return std::ranges::find(slots_, Progress::free, &Slot::progress); };
  if (!is_real_time()) changed_.wait(lock, [&] { return free_slot() != slots_.end(); });
  if (Status refusal = outcomes_.refusal(clock_()); refusal.code != RELUME_OK) return refusal;
  const auto slot = free_slot();
  if (slot == slots_.end()) return {RELUME_SKIPPED, "too many frames in flight, skipping one"};
  lock.unlock();

  reserve_transfers(context_->device(), job, slot->staging, on_device_);
  stage_inputs(job);
  const Time now = clock_();
  const bool stands_alone = is_real_time() ? now - last_submission_ >= longest_pause : settings_.history == 0;
  last_submission_ = now;
  job.frame.given.flags |= std::exchange(next_flags_, 0) | (stands_alone ? RELUME_FRAME_RESET : 0);
  if (frames_to_dump_ > 0) {
    --frames_to_dump_;
    job.dump_folder = dump_folder_;
  }
  number = post(*slot, std::move(job));
  return {};
}

std::uint64_t JobQueue::post(Slot& slot, Job job) {
  const Lock lock(mutex_);
  worker_.post([this, &slot, number = outcomes_.submitted() + 1] {
    try {
      run(slot);
    } catch (...) {
      // Only a message that cannot be allocated gets here. It must not end the caller's process.
      const Lock failing(mutex_);
      if (outcomes_.finished() == number) return;
      outcomes_.finish(slot.job, {{RELUME_ERROR_MEMORY}});
      slot.progress = Progress::free;
      changed_.notify_all();
    }
  });
  slot.job = std::move(job);
  slot.progress = Progress::queued;
  return slot.job.frame.job = outcomes_.add_job();
}

bool JobQueue::wait_within_limit(Lock& lock, const std::function<bool()>& is_over) {
  if (is_real_time()) return changed_.wait_for(lock, milliseconds(options_.wait_limit_ms), is_over);
  changed_.wait(lock, is_over);
  return true;
}

Status JobQueue::late() const {
  return {RELUME_TIMED_OUT,
          fmt::format("a job took longer than the wait limit of {} ms", options_.wait_limit_ms)};
}

Status JobQueue::flush(std::uint64_t number) {
  Lock lock(mutex_);
  if (number == 0) number = outcomes_.submitted();
  if (outcomes_.of(number).status.code == RELUME_PENDING) {
    wait_within_limit(lock, [&] { return std::max(signalled_, outcomes_.finished()) >= number; });
  }
  return signalled_ >= number ? Status{} : outcomes_.of(number).status;
}

Outcome JobQueue::wait(std::uint64_t number) {
  Lock lock(mutex_);
  if (number == 0) number = outcomes_.submitted();
  Outcome outcome = outcomes_.of(number);
  const auto is_finished = [&] { return outcomes_.finished() >= number; };
  if (!wait_within_limit(lock, is_finished)) {
    Slot& slot = *std::ranges::find(slots_, number, [](const Slot& each) { return each.job.frame.job; });
    if (slot.progress != Progress::delivering) {
      outcome.status = late();
      if (std::exchange(slot.progress, Progress::given_up) == Progress::queued)
        outcomes_.add_time_out(outcome.status, clock_());
      return outcome;
    }
    changed_.wait(lock, is_finished);
  }
  return outcomes_.of(number);
}

Outcome JobQueue::poll(std::uint64_t number) {
  const Lock lock(mutex_);
  if (number == 0 && outcomes_.finished() == 0) return {{RELUME_PENDING, "no job is done"}};
  return outcomes_.of(number == 0 ? outcomes_.finished() : number);
}

relume_statistics JobQueue::statistics() const {
  const Lock lock(mutex_);
  return outcomes_.statistics(clock_());
}

void JobQueue::run(Slot& slot) {
  Lock lock(mutex_);
  Job& job = slot.job;
  const Status stopped = outcomes_.stopped();
  const bool wanted = slot.progress == Progress::queued && stopped.code == RELUME_OK;
  lock.unlock();

  if (std::exchange(last_job_failed_, true)) job.frame.given.flags |= RELUME_FRAME_RESET;
  std::optional<DumpWriter> dump;
  if (job.dump_folder && wanted) try_dumping([&] { dump.emplace(job.frame, job.dump_folder); });
  Outcome outcome = run_on_device(job, wanted, dump ? &*dump : nullptr);
  if (stopped.code != RELUME_OK) outcome.status = stopped;
  const auto write_dump = [&dump, report = outcome.report, is_whole = outcome.status.code == RELUME_OK] {
    return dump && is_whole && try_dumping([&] { dump->write(report); });
  };
  if (job.dump_folder && !is_real_time() && !write_dump()) outcome.report.flags |= RELUME_REPORT_DUMP_FAILED;

  lock.lock();
  if (slot.progress == Progress::given_up) {
    if (outcome.status.code >= RELUME_OK) outcome.status = late();
  } else if (outcome.status.code == RELUME_OK) {
    last_job_failed_ = false;
    slot.progress = Progress::delivering;
    lock.unlock();
    deliver_outputs(job);
    lock.lock();
  } else if (outcome.status.code == RELUME_TIMED_OUT && is_real_time()) {
    outcomes_.add_time_out(outcome.status, clock_());
  }
  outcomes_.finish(job, std::move(outcome));
  const Job spent = std::exchange(job, {});
  slot.progress = Progress::free;
  changed_.notify_all();
  // Nobody should wait for a disk in real time, or for a driver to free a buffer that `spent` was the last to
  // use.
  lock.unlock();
  if (is_real_time()) write_dump();
}

// A job that is not wanted, or cannot be processed, still writes the untouched frame and signals, so that
// nobody waits for it in vain.
Outcome JobQueue::run_on_device(Job& job, bool wanted, DumpWriter* dump) {
  try {
    return record_and_finish(job, wanted, dump);
  } catch (...) {
    Outcome failed{current_failure()};
    try {
      if (signalled_ != job.frame.job) send_signal(job);
      queue_->finish();
    } catch (...) {
      failed.status.code = RELUME_ERROR_DEVICE;  // the queue is lost; the first message has the cause
    }
    return failed;
  }
}

Outcome JobQueue::record_and_finish(Job& job, bool wanted, DumpWriter* dump) {
  Frame& frame = job.frame;
  Outcome outcome;
  try {
    if (wanted) std::visit([&](auto& recorder) { recorder.prepare(frame); }, recorder_);
  } catch (...) {
    outcome.status = current_failure();
    wanted = false;
  }

  const milliseconds limit(options_.wait_limit_ms);
  ask_for_receipt(frame, job.wait.flag != nullptr);
  queue_->timestamp(*queued_);
  if (job.wait.semaphore) queue_->wait(*job.wait.semaphore, job.wait.value);
  if (job.wait.flag) {
    queue_->wait_flag(word_of(job.wait), static_cast<std::uint32_t>(job.wait.value), limit,
                      &receipt()->input_late);
  }
  enqueue_uploads(*queue_, job);
  if (dump != nullptr) dump->enqueue_inputs(*queue_);
  queue_->timestamp(*arrived_);
  const auto after_outputs = [&] {
    queue_->timestamp(*written_);
    if (dump != nullptr) dump->enqueue_outputs(*queue_);
    send_signal(job);
  };
  pass::FrameRecorder::JobId recorded = 0;
  if (wanted) {
    recorded = std::visit(
        [&](auto& recorder) { return recorder.record(*queue_, frame, std::ref(after_outputs)); }, recorder_);
  } else {
    pass::record_export(*queue_, frame);
    after_outputs();
  }
  enqueue_downloads(*queue_, job);
  finish(frame);
  if (!wanted) return outcome;

  outcome.report = std::visit([&](auto& recorder) { return recorder.retire(recorded); }, recorder_);
  outcome.report.wait_ms = static_cast<float>(arrived_->milliseconds_since(*queued_));
  if (job.wait.flag && receipt_copy_.value().input_late != 0) {
    outcome.report.residual_job = 0;
    outcome.status = {RELUME_TIMED_OUT,
                      fmt::format("a frame's wait flag was not set within {} ms", limit.count())};
  } else if (is_real_time() && written_->milliseconds_since(*arrived_) > options_.wait_limit_ms) {
    outcome.status = late();
  }
  return outcome;
}

void JobQueue::send_signal(const Job& job) {
  if (job.signal.flag) queue_->set_flag(word_of(job.signal), static_cast<std::uint32_t>(job.signal.value));
  if (job.signal.semaphore) queue_->signal(*job.signal.semaphore, job.signal.value);
  const Lock lock(mutex_);
  signalled_ = job.frame.job;
  if (job.signal.flag || job.signal.semaphore) changed_.notify_all();
}

void JobQueue::ask_for_receipt(Frame& frame, bool waits_for_flag) {
  frame.input_late = waits_for_flag ? &receipt()->input_late : nullptr;
  frame.receipt = &receipt()->stamp;
  frame.stamp = ++stamp_;
}

void JobQueue::finish(const Frame& frame) {
  receipt_copy_.record(*queue_, receipt());
  queue_->finish();
  // Only outputs are stamped. A kept residual's are those of the job that applies it.
  if (!frame.kept.pixels && receipt_copy_.value().stamp != frame.stamp) {
    fail(Fault::device, "{}: the driver reported no error, but a kernel wrote nothing",
         context_->device().info().id);
  }
}

}  // namespace relume::jobs
