#pragma once

#include "jobs/job.hpp"
#include "pass/frame_recorder.hpp"

namespace relume::jobs {

class JobQueue;

// An async pass's recorder: it gives every frame the newest finished residual at once. The network runs
// beside that in a second queue, which gets a copy of a frame whenever it is free. One frame at a time is in
// flight.
class LatestResidual {
 public:
  using JobId = pass::FrameRecorder::JobId;

  LatestResidual(const std::shared_ptr<Context>& context, const pass::Models& models);
  ~LatestResidual();

  void warm_up(const Frame& frame);

  // As FrameRecorder's. prepare() also throws what went wrong in the second queue.
  void prepare(const Frame& frame);
  JobId record(Commands& commands, const Frame& frame, const std::function<void()>& after_outputs);
  relume_report retire(JobId job);

 private:
  struct Residual {
    pass::Reservation pixels;
    pass::Reservation readings;
    Size size;
    std::uint64_t epoch = 0;  // it fits only the frames of its own
    relume_report report{};

    void reserve(Device& device, const Frame& frame);
    [[nodiscard]] pass::KeptResidual kept() const;
  };

  void capture(Commands& commands, const Frame& frame);

  Device& device_;
  pass::Models models_;
  ByRole<pass::Reservation> copies_;
  Frame captured_;
  Residual making_, newest_;

  std::optional<Frame> previous_;
  bool resets_ = false;        // this frame does
  std::uint64_t epoch_ = 1;    // counts resets
  std::uint32_t missed_ = 0;   // flags: what has happened since the last capture
  std::uint64_t running_ = 0;  // the second queue's job; `copies_` and `making_` are that job's while it runs
  std::unique_ptr<JobQueue> network_;
};

}  // namespace relume::jobs
