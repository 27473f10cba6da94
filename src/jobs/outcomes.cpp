#include "jobs/outcomes.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"

namespace relume::jobs {
namespace {

constexpr std::chrono::seconds suspension{10};
constexpr int time_outs_to_suspend = 3;
constexpr const char* suspended_message = "three jobs in a row timed out; the pass is suspended for 10 s";

}  // namespace

Status Outcomes::refusal(Time now) const {
  if (stopped_.code == RELUME_OK && now < suspended_until_) return {RELUME_SKIPPED, suspended_message};
  return stopped_;
}

Outcome Outcomes::of(std::uint64_t job) const {
  if (job == 0 || job > submitted() || job + latest_.size() <= finished()) {
    fail(Fault::invalid_argument, "job {} is not among the last {} that were submitted", job, latest_.size());
  }
  if (job <= finished()) return latest_[job % latest_.size()];
  Outcome pending{{RELUME_PENDING, "still running"}};
  pending.report.job = job;
  return pending;
}

relume_statistics Outcomes::statistics(Time now) const {
  relume_statistics statistics = statistics_;
  if (now < suspended_until_) statistics.state = RELUME_PASS_SUSPENDED;
  if (stopped_.code != RELUME_OK) statistics.state = RELUME_PASS_STOPPED;
  return statistics;
}

std::uint64_t Outcomes::add_job() {
  ++statistics_.in_flight;
  return ++statistics_.submitted;
}

void Outcomes::add_skip(const Status& cause) {
  ++statistics_.skipped;
  note(cause);
}

void Outcomes::add_time_out(const Status& cause, Time now) {
  note(cause);
  if (++time_outs_in_a_row_ < time_outs_to_suspend) return;
  time_outs_in_a_row_ = 0;
  suspended_until_ = now + suspension;
  note({RELUME_SKIPPED, suspended_message});
}

void Outcomes::finish(const Job& job, Outcome outcome) {
  --statistics_.in_flight;
  auto& [status, report] = latest_[finished() % latest_.size()] = std::move(outcome);
  report.job = finished();
  const auto host_images =
      std::ranges::count_if(job.attachments, [](const Attachment& image) { return image.host != nullptr; });
  if (host_images == 0) report.flags |= RELUME_REPORT_ZERO_COPY;
  statistics_.host_copies += host_images;
  if ((report.flags & RELUME_REPORT_RESET) != 0) ++statistics_.resets;
  if (status.code == RELUME_OK) {
    ++statistics_.completed;
    time_outs_in_a_row_ = 0;
  } else {
    ++(status.code == RELUME_TIMED_OUT ? statistics_.timed_out : statistics_.failed);
  }
  if (status.code == RELUME_ERROR_DEVICE) stopped_ = status;
  note(status);
  if (logs_ && (report.flags & RELUME_REPORT_NOT_FINITE) != 0 && !std::exchange(logged_not_finite_, true)) {
    log(RELUME_LOG_WARNING, "the network gave NaN or infinity; those pixels are left unchanged");
  }
}

// A cause that comes back frame after frame is logged once.
void Outcomes::note(const Status& status) {
  copy_text(statistics_.reason, sizeof statistics_.reason, status.message);
  if (!logs_ || status.code == RELUME_OK || std::ranges::count(logged_, status.message) != 0) return;
  std::shift_right(logged_.begin(), logged_.end(), 1);
  logged_.front() = status.message;
  log(status.code < 0 ? RELUME_LOG_ERROR : RELUME_LOG_WARNING, status.message);
}

}  // namespace relume::jobs
