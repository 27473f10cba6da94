#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <variant>
#include <vector>

#include "base/worker.hpp"
#include "jobs/dump.hpp"
#include "jobs/latest_residual.hpp"
#include "jobs/outcomes.hpp"
#include "jobs/transfers.hpp"

namespace relume::jobs {

using Clock = std::function<Time()>;

// A pass's jobs and the rules of time. Its own thread takes one job at a time through the device, so no
// caller ever waits inside a driver, and each job starts knowing what became of the one before it.
class JobQueue {
 public:
  // Fails if the device cannot run a kernel.
  JobQueue(std::shared_ptr<Context> context, const pass::Models& models, const relume_pass_options& options,
           Clock clock = std::chrono::steady_clock::now, bool logs = true);

  // As relume.h has them. Any thread may call.
  void configure(const relume_settings& settings);
  void dump(const std::filesystem::path& folder, std::uint32_t frames);
  Status prepare(const relume_frame& given);
  Status submit(const relume_frame& given, std::uint64_t& number);
  Status flush(std::uint64_t number);
  Outcome wait(std::uint64_t number);
  Outcome poll(std::uint64_t number);
  [[nodiscard]] relume_statistics statistics() const;

  // For another queue's frames, which are checked and on the device already. One thread at a time may call.
  void warm_up(const Frame& frame);
  std::uint64_t submit(const Frame& frame);

 private:
  enum class Progress { free, queued, given_up, delivering };

  struct Slot {
    Progress progress = Progress::free;
    Job job;
    ImageMemory staging;
  };

  // Words that the device writes about a job.
  struct Receipt {
    std::uint32_t input_late;
    std::uint32_t stamp;
  };

  using Lock = std::unique_lock<std::mutex>;
  using AnyRecorder = std::variant<pass::FrameRecorder, LatestResidual>;

  // On the callers' threads.
  [[nodiscard]] bool is_real_time() const { return options_.mode != RELUME_MODE_OFFLINE; }
  [[nodiscard]] Status late() const;
  Status admit(const relume_frame& given, std::uint64_t& number);
  std::uint64_t post(Slot& slot, Job job);
  bool wait_within_limit(Lock& lock, const std::function<bool()>& is_over);

  // On the worker.
  void run(Slot& slot);
  Outcome run_on_device(Job& job, bool wanted, DumpWriter* dump);
  Outcome record_and_finish(Job& job, bool wanted, DumpWriter* dump);
  void send_signal(const Job& job);
  void ask_for_receipt(Frame& frame, bool waits_for_flag);
  void finish(const Frame& frame);
  [[nodiscard]] Receipt* receipt() const { return reinterpret_cast<Receipt*>(receipt_.get()); }

  const std::shared_ptr<Context> context_;
  const relume_pass_options options_;
  const Clock clock_;

  std::mutex submit_mutex_;  // taken before `mutex_`, and held while pixels are copied
  relume_settings settings_ = relume_settings_init();
  ImageMemory on_device_;
  std::uint32_t next_flags_ = 0;  // what has happened since the last job
  Time last_submission_;
  std::shared_ptr<DumpFolder> dump_folder_;
  std::uint32_t frames_to_dump_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Slot> slots_;
  Outcomes outcomes_;
  std::uint64_t signalled_ = 0;  // the latest job whose signal the driver has; only the worker writes it

  // The worker's.
  std::unique_ptr<Queue> queue_;
  AnyRecorder recorder_;
  Memory receipt_;
  pass::Readback<Receipt> receipt_copy_;
  std::unique_ptr<Timestamp> queued_, arrived_, written_;
  std::uint32_t stamp_ = 0;
  bool last_job_failed_ = false;

  Worker worker_;
};

}  // namespace relume::jobs

struct relume_pass : relume::jobs::JobQueue {
  relume_pass(const std::shared_ptr<relume::jobs::Context>& its_context, const relume::pass::Models& models,
              const relume_pass_options& options, relume::jobs::Clock clock = std::chrono::steady_clock::now)
      : JobQueue(its_context, models, options, std::move(clock)), context(its_context.get()) {}

  const relume::jobs::Context* context;
};
