#pragma once

#include <array>
#include <chrono>

#include "jobs/job.hpp"
#include "jobs/status.hpp"

namespace relume::jobs {

using Time = std::chrono::steady_clock::time_point;

struct Outcome {
  Status status;
  relume_report report = relume_report_init();
};

// What became of a queue's frames: the latest jobs, the counts, and whether they suspend or stop the pass.
// Jobs count from 1 and finish in order. It has no lock of its own.
class Outcomes {
 public:
  explicit Outcomes(bool logs) : logs_(logs) {}

  [[nodiscard]] std::uint64_t submitted() const { return statistics_.submitted; }
  [[nodiscard]] std::uint64_t finished() const { return submitted() - statistics_.in_flight; }
  [[nodiscard]] const Status& stopped() const { return stopped_; }
  [[nodiscard]] Status refusal(Time now) const;  // why no frame is taken, if that is so
  [[nodiscard]] Outcome of(std::uint64_t job) const;
  [[nodiscard]] relume_statistics statistics(Time now) const;

  std::uint64_t add_job();
  void add_skip(const Status& cause);
  void add_time_out(const Status& cause, Time now);
  void finish(const Job& job, Outcome outcome);

 private:
  void note(const Status& status);

  bool logs_;
  std::array<Outcome, 64> latest_;  // by job, going round
  relume_statistics statistics_ = relume_statistics_init();
  Status stopped_;
  int time_outs_in_a_row_ = 0;
  Time suspended_until_ = Time::min();
  std::array<std::string, 8> logged_;  // the latest causes
  bool logged_not_finite_ = false;
};

}  // namespace relume::jobs
