#include "pass/pass.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"

namespace relume::pass {
namespace {

using namespace std::chrono_literals;

constexpr auto longest_pause = 500ms;  // between frames that share a history
constexpr auto suspension = 10s;
constexpr int time_outs_to_suspend = 3;
constexpr const char* suspended_message = "three jobs in a row timed out; the pass is suspended for 10 s";

relume_pass_options checked(relume_pass_options options) {
  check_range("mode", options.mode, RELUME_MODE_OFFLINE, RELUME_MODE_ASYNC);
  check_range("queue_length", options.queue_length, 1, 16);
  check_range("wait_limit_ms", options.wait_limit_ms, 50, 1000);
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

}  // namespace

Pass::Pass(std::shared_ptr<Context> context, const std::shared_ptr<const Model>& model,
           const relume_pass_options& options, Clock clock)
    : context_(std::move(context)),
      options_(checked(options)),
      clock_(std::move(clock)),
      runner_(*context_, model, options_),
      slots_(options_.queue_length),
      thread_([this] { work(); }) {}

Pass::~Pass() {
  {
    const Lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void Pass::configure(const relume_settings& settings) {
  const Lock submitting(submit_mutex_);
  settings_ = pass::checked(settings);
}

void Pass::prepare(const relume_frame& given) {
  const Lock submitting(submit_mutex_);
  Job job = make_job(*context_, given, settings_);
  {
    Lock lock(mutex_);
    changed_.wait(lock, [&] { return finished_ == statistics_.submitted; });
    if (stopped_.code != RELUME_OK) fail(Fault::device, "{}", stopped_.message);
  }
  for (Slot& slot : slots_) reserve_transfers(context_->device(), job, slot.staging, on_device_);
  runner_.warm_up(job.frame);
}

void Pass::dump(const std::filesystem::path& folder, std::uint32_t frames) {
  if (options_.mode == RELUME_MODE_ASYNC) {
    fail(Fault::unsupported, "an async pass cannot dump: its frames get other frames' residuals");
  }
  const Lock submitting(submit_mutex_);
  dump_folder_ = std::make_shared<DumpFolder>(folder);
  frames_to_dump_ = frames;
  if (frames > 0) next_continuity_ = Continuity::reset;
}

Status Pass::submit(const relume_frame& given, std::uint64_t& number) {
  const Lock submitting(submit_mutex_);
  Status status;
  try {
    status = enqueue(given, number);
  } catch (...) {
    status = current_failure();
  }
  if (status.code == RELUME_OK) return status;

  // An async pass is there to ride out a busy device, so a skipped frame does not cost it its residual.
  const bool keeps_residual = status.code == RELUME_SKIPPED && options_.mode == RELUME_MODE_ASYNC &&
                              (given.flags & RELUME_FRAME_RESET) == 0;
  next_continuity_ = std::max(next_continuity_, keeps_residual ? Continuity::gap : Continuity::reset);
  const Lock lock(mutex_);
  ++statistics_.skipped;
  note(status);
  return status;
}

Status Pass::admit(Lock& lock) {
  const auto has_room = [&] { return statistics_.submitted - finished_ < slots_.size(); };
  if (!is_real_time()) changed_.wait(lock, has_room);
  if (stopped_.code != RELUME_OK) return stopped_;
  if (suspended_until_ && clock_() < *suspended_until_) return {RELUME_SKIPPED, suspended_message};
  if (!has_room()) return {RELUME_SKIPPED, "too many frames in flight, skipping one"};
  return {};
}

Status Pass::enqueue(const relume_frame& given, std::uint64_t& number) {
  Job job = make_job(*context_, given, settings_);
  Lock lock(mutex_);
  if (Status refusal = admit(lock); refusal.code != RELUME_OK) return refusal;
  // The first free slot, so that a caller who waits for each job needs staging for only one.
  Slot& slot = *std::ranges::find(slots_, Progress::free, &Slot::progress);
  lock.unlock();

  reserve_transfers(context_->device(), job, slot.staging, on_device_);
  stage_inputs(job);
  const Time now = clock_();
  const bool stands_alone = is_real_time() ? now - last_submission_ >= longest_pause : settings_.history == 0;
  last_submission_ = now;
  job.frame.continuity =
      std::max({job.frame.continuity, std::exchange(next_continuity_, Continuity::unbroken),
                stands_alone ? Continuity::reset : Continuity::unbroken});
  if (frames_to_dump_ > 0) {
    --frames_to_dump_;
    job.dump_folder = dump_folder_;
  }

  lock.lock();
  number = job.frame.job = ++statistics_.submitted;
  slot.job = std::move(job);
  slot.progress = Progress::queued;
  changed_.notify_all();
  return {};
}

Pass::Slot& Pass::slot_of(std::uint64_t number) {
  return *std::ranges::find_if(slots_, [&](const Slot& slot) {
    return slot.progress != Progress::free && slot.job.frame.job == number;
  });
}

Outcome Pass::outcome_of(std::uint64_t number) const {
  if (number == 0 || number > statistics_.submitted || number + outcomes_.size() <= finished_) {
    fail(Fault::invalid_argument, "job {} is not among the last {} that were submitted", number,
         outcomes_.size());
  }
  if (number <= finished_) return outcomes_[number % outcomes_.size()];
  Outcome pending{{RELUME_PENDING, "still running"}};
  pending.report.job = number;
  return pending;
}

Outcome Pass::poll(std::uint64_t number) {
  const Lock lock(mutex_);
  if (number == 0 && finished_ == 0) return {{RELUME_PENDING, "no job is done"}};
  return outcome_of(number == 0 ? finished_ : number);
}

Status Pass::flush(std::uint64_t number) {
  Lock lock(mutex_);
  if (number == 0) number = statistics_.submitted;
  static_cast<void>(outcome_of(number));
  const auto is_out = [&] { return std::max(signalled_, finished_) >= number; };
  if (is_real_time()) {
    changed_.wait_for(lock, std::chrono::milliseconds(options_.wait_limit_ms), is_out);
  } else {
    changed_.wait(lock, is_out);
  }
  return signalled_ >= number ? Status{} : outcome_of(number).status;
}

Outcome Pass::wait(std::uint64_t number) {
  Lock lock(mutex_);
  if (number == 0) number = statistics_.submitted;
  Outcome outcome = outcome_of(number);
  if (outcome.status.code != RELUME_PENDING) return outcome;

  const auto finished = [&] { return finished_ >= number; };
  if (is_real_time() &&
      !changed_.wait_for(lock, std::chrono::milliseconds(options_.wait_limit_ms), finished)) {
    if (Slot& slot = slot_of(number); slot.progress != Progress::delivering) {
      outcome.status = late_job(options_);
      if (std::exchange(slot.progress, Progress::given_up) == Progress::queued) {
        note(outcome.status);
        count_time_out();
      }
      return outcome;
    }
  }
  changed_.wait(lock, finished);
  return outcome_of(number);
}

relume_statistics Pass::statistics() const {
  const Lock lock(mutex_);
  relume_statistics statistics = statistics_;
  statistics.in_flight = statistics.submitted - finished_;
  if (suspended_until_ && clock_() < *suspended_until_) statistics.state = RELUME_PASS_SUSPENDED;
  if (stopped_.code != RELUME_OK) statistics.state = RELUME_PASS_STOPPED;
  return statistics;
}

void Pass::work() {
  Lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return closing_ || finished_ < statistics_.submitted; });
    if (finished_ == statistics_.submitted) return;
    try {
      run_next_job(lock);
    } catch (...) {
      // Only a message that cannot be allocated gets here. It must not end the caller's process.
      if (!lock.owns_lock()) lock.lock();
      abandon_jobs(current_failure());
    }
  }
}

void Pass::run_next_job(Lock& lock) {
  Slot& slot = slot_of(finished_ + 1);
  Job& job = slot.job;
  if (outcomes_[finished_ % outcomes_.size()].status.code != RELUME_OK)
    job.frame.continuity = Continuity::reset;
  const Status stopped = stopped_;
  const bool wanted = slot.progress == Progress::queued && stopped.code == RELUME_OK;
  lock.unlock();

  std::optional<DumpWriter> dump;
  if (job.dump_folder && wanted) try_dumping([&] { dump.emplace(job.frame, job.dump_folder); });
  Outcome outcome = runner_.run(job, wanted, dump ? &*dump : nullptr, [&] {
    const std::lock_guard signalling(mutex_);
    signalled_ = job.frame.job;
    changed_.notify_all();
  });
  if (stopped.code != RELUME_OK) outcome.status = stopped;
  const relume_report report = outcome.report;
  if (outcome.status.code != RELUME_OK) dump.reset();
  if (job.dump_folder && !is_real_time() && !(dump && try_dumping([&] { dump->write(report); }))) {
    outcome.report.flags |= RELUME_REPORT_DUMP_FAILED;
  }

  lock.lock();
  if (slot.progress == Progress::given_up) {
    if (outcome.status.code >= RELUME_OK) outcome.status = late_job(options_);
  } else if (outcome.status.code == RELUME_OK) {
    time_outs_in_a_row_ = 0;
    slot.progress = Progress::delivering;
    lock.unlock();
    deliver_outputs(job);
    lock.lock();
  } else if (outcome.status.code == RELUME_TIMED_OUT && is_real_time()) {
    note(outcome.status);
    count_time_out();
  }
  record(job, std::move(outcome));

  Job spent = std::exchange(job, {});
  slot.progress = Progress::free;
  changed_.notify_all();
  // Nobody should wait for a disk in real time, or for a driver to free a buffer of which this was the last
  // user.
  lock.unlock();
  if (dump && is_real_time()) try_dumping([&] { dump->write(report); });
  spent = {};
  lock.lock();
}

void Pass::abandon_jobs(const Status& cause) {
  stopped_.code = cause.code;
  for (; finished_ < statistics_.submitted; ++statistics_.failed) {
    slot_of(++finished_).progress = Progress::free;
    outcomes_[finished_ % outcomes_.size()] = {{cause.code, {}}};
  }
  changed_.notify_all();
}

void Pass::count_time_out() {
  if (++time_outs_in_a_row_ < time_outs_to_suspend) return;
  time_outs_in_a_row_ = 0;
  suspended_until_ = clock_() + suspension;
  note({RELUME_SKIPPED, suspended_message});
}

void Pass::record(const Job& job, Outcome outcome) {
  const relume_status code = outcome.status.code;
  relume_report& report = outcome.report;
  report.job = job.frame.job;
  if (job.host_images() == 0) report.flags |= RELUME_REPORT_ZERO_COPY;
  statistics_.host_copies += job.host_images();
  if ((report.flags & RELUME_REPORT_RESET) != 0) ++statistics_.resets;
  ++(code == RELUME_OK          ? statistics_.completed
     : code == RELUME_TIMED_OUT ? statistics_.timed_out
                                : statistics_.failed);
  if (code == RELUME_ERROR_DEVICE) stopped_ = outcome.status;
  note(outcome.status);
  if ((report.flags & RELUME_REPORT_NOT_FINITE) != 0 && !std::exchange(logged_not_finite_, true)) {
    log(RELUME_LOG_WARNING, "the network gave NaN or infinity; those pixels are left unchanged");
  }
  finished_ = job.frame.job;
  outcomes_[finished_ % outcomes_.size()] = std::move(outcome);
}

// A cause that comes back frame after frame is logged once.
void Pass::note(const Status& status) {
  copy_text(statistics_.reason, sizeof statistics_.reason, status.message);
  if (status.code == RELUME_OK || std::ranges::count(logged_, status.message) != 0) return;
  std::shift_right(logged_.begin(), logged_.end(), 1);
  logged_.front() = status.message;
  log(status.code < 0 ? RELUME_LOG_ERROR : RELUME_LOG_WARNING, status.message);
}

}  // namespace relume::pass
