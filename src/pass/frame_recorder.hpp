#pragma once

#include <functional>
#include <vector>

#include "pass/motion_estimator.hpp"
#include "pass/step_list.hpp"

namespace relume::pass {

// Records a frame's stages into any commands of one device, and keeps what carries over to the next frame.
// Nothing that it records depends on a readback, so frames can be recorded before earlier ones have run. They
// must run in the order of their recording. One thread at a time may use it.
class FrameRecorder {
 public:
  using JobId = std::uint64_t;

  // The latest `frames_in_flight` frames can be retired.
  FrameRecorder(Device& device, const Models& models, WeightsOf weights_of, int frames_in_flight);

  // Allocates what such frames lack, and alone may wait. Before a new size, recorded frames must have run.
  void prepare(const Frame& frame);

  // These two fail with the reason.
  void check_prepared(const Frame& frame);
  void check_in_flight(JobId job) const;
  [[nodiscard]] JobId recorded() const { return recorded_; }

  // What the first frame would do for all others, for callers who may never run it.
  void record_start(Commands& commands);

  // Drivers do their own set-up at the first launch of a kernel. This launches the prepared networks'.
  void record_warm_up(Commands& commands);

  // `after_outputs` may record what need not wait for the report's readback, such as a signal.
  JobId record(Commands& commands, const Frame& frame, const std::function<void()>& after_outputs = {});

  // Once the frame's commands have run.
  [[nodiscard]] relume_report retire(JobId job) const;

  // The parts of the latest frame can be recorded again, to be timed. The survey comes before the steps'.
  void record_survey(Commands& commands);
  [[nodiscard]] const std::vector<ModelStep*>& steps() const { return running_; }

 private:
  struct InFlight {
    Readback<frame::Readings> readings;
    std::vector<std::unique_ptr<Timestamp>> times;  // the start, the end, and each network's start and end
    std::size_t networks = 0;
    bool wants_depth = false;
    relume_report report{};  // as far as the host knew it
  };

  [[nodiscard]] bool is_prepared(const Frame& frame);
  void advance(const Frame& frame);
  void record_meter(Commands& commands);
  [[nodiscard]] frame::Readings* readings() const { return readings_.as<frame::Readings>(); }
  [[nodiscard]] frame::Survey survey() const { return {tallies_.as<frame::Tally>()}; }

  Device& device_;
  StepList steps_;
  std::vector<ModelStep*> running_;  // in the latest frame
  std::optional<MotionEstimator> estimator_;
  Reservation readings_, histogram_, tallies_;
  Reservation sum_;                  // of the changes, between steps
  std::vector<InFlight> in_flight_;  // by job, going round
  JobId recorded_ = 0;

  std::optional<Frame> latest_;  // if the history is that of a frame
  Continuity continuity_ = Continuity::reset;
  bool searches_ = false;  // for motion, in the latest frame
  std::uint32_t frames_since_reset_ = 0;
};

// Runs every stage on no pixels.
void load_stages(Commands& commands);

}  // namespace relume::pass
