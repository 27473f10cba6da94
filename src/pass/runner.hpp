#pragma once

#include "pass/dump.hpp"
#include "pass/processor.hpp"
#include "pass/status.hpp"

namespace relume::pass {

struct Outcome {
  Status status;
  relume_report report = relume_report_init();
};

Status late_job(const relume_pass_options& options);

// Takes one job at a time through the device: wait, upload, process, signal, download.
class Runner {
 public:
  // Fails if the device cannot run a kernel.
  Runner(Context& context, const std::shared_ptr<const Model>& model, const relume_pass_options& options);

  void warm_up(const Frame& frame) { processor_->warm_up(frame); }

  // Returns when the device is done. A job that is not `wanted`, or cannot be processed, still writes the
  // untouched frame and signals, so that nobody waits for it in vain.
  Outcome run(const Job& job, bool wanted, DumpWriter* dump, std::function<void()> on_signal) noexcept;

 private:
  // Words that the device writes about a job.
  struct Receipt {
    std::uint32_t input_late;
    std::uint32_t stamp;
  };

  Outcome run_or_throw(const Job& job, bool wanted, DumpWriter* dump);
  void enqueue_wait(const Sync& sync);
  void enqueue_signal(const Sync& sync);
  frame::Outputs next_outputs(const Job& job);
  void finish();

  Device& device_;
  relume_pass_options options_;
  std::unique_ptr<Queue> queue_;
  Mirrored<Receipt> receipt_;
  std::unique_ptr<Event> queued_, arrived_, written_;
  std::unique_ptr<Processor> processor_;
  std::uint32_t stamp_ = 0;
  bool signalled_ = false;
  std::function<void()> on_signal_;
};

}  // namespace relume::pass
