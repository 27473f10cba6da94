#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "pass/runner.hpp"
#include "pass/transfers.hpp"

namespace relume::pass {

using Time = std::chrono::steady_clock::time_point;
using Clock = std::function<Time()>;

// The job queue and the rules of time. A thread of the pass's own runs the jobs in order, so no caller ever
// waits inside a driver, and each job starts knowing what became of the one before it.
class Pass {
 public:
  Pass(std::shared_ptr<Context> context, const std::shared_ptr<const Model>& model,
       const relume_pass_options& options, Clock clock = std::chrono::steady_clock::now);
  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;
  ~Pass();

  void configure(const relume_settings& settings);
  void prepare(const relume_frame& given);
  void dump(const std::filesystem::path& folder, std::uint32_t frames);

  Status submit(const relume_frame& given, std::uint64_t& number);
  Status flush(std::uint64_t number);
  Outcome wait(std::uint64_t number);
  Outcome poll(std::uint64_t number);
  [[nodiscard]] relume_statistics statistics() const;

 private:
  enum class Progress { free, queued, given_up, delivering };

  struct Slot {
    Progress progress = Progress::free;
    Job job;
    ImageMemory staging;
  };

  using Lock = std::unique_lock<std::mutex>;

  [[nodiscard]] bool is_real_time() const { return options_.mode != RELUME_MODE_OFFLINE; }
  Status enqueue(const relume_frame& given, std::uint64_t& number);
  void work();
  void run_next_job(Lock& lock);

  // These need `mutex_`.
  Status admit(Lock& lock);
  Slot& slot_of(std::uint64_t number);
  [[nodiscard]] Outcome outcome_of(std::uint64_t number) const;
  void abandon_jobs(const Status& cause);
  void count_time_out();
  void record(const Job& job, Outcome outcome);
  void note(const Status& status);

  const std::shared_ptr<Context> context_;
  const relume_pass_options options_;
  const Clock clock_;
  Runner runner_;

  std::mutex submit_mutex_;  // taken before `mutex_`, and held while pixels are copied
  relume_settings settings_ = relume_settings_init();
  ImageMemory on_device_;
  Continuity next_continuity_ = Continuity::unbroken;
  Time last_submission_;
  std::shared_ptr<DumpFolder> dump_folder_;
  std::uint32_t frames_to_dump_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Slot> slots_;
  std::array<Outcome, 64> outcomes_;  // by job number, going round
  std::uint64_t signalled_ = 0;
  std::uint64_t finished_ = 0;
  relume_statistics statistics_ = relume_statistics_init();
  Status stopped_;
  std::array<std::string, 8> logged_;  // the latest causes
  int time_outs_in_a_row_ = 0;
  std::optional<Time> suspended_until_;
  bool logged_not_finite_ = false;
  bool closing_ = false;

  std::thread thread_;
};

}  // namespace relume::pass

struct relume_pass : relume::pass::Pass {
  using Pass::Pass;
};
