#pragma once

#include <optional>

#include "frame/history.hpp"
#include "pass/motion_estimator.hpp"
#include "pass/processor.hpp"

namespace relume::pass {

// The stages of a frame around the network, and what carries over from one frame to the next.
class Pipeline final : public Processor {
 public:
  Pipeline(Device& device, Queue& queue, std::shared_ptr<const Weights> weights, float blend_scale);

  void reserve(const Frame& frame) override;
  void enqueue(const Frame& frame, const frame::Outputs& outputs) override { enqueue(frame, outputs, {}); }
  void fetch_readings() override { readings_.fetch(); }
  relume_report conclude(bool inputs_arrived) override;
  void warm_up(const Frame& frame) override;

  // Leaves the residual in `kept`, at the model's size, instead of writing outputs.
  void enqueue_into(const Frame& frame, frame::Map<frame::Half4> kept) { enqueue(frame, {}, kept); }
  [[nodiscard]] const frame::Readings* readings() const { return readings_.address(); }

  // The parts of the latest frame, in order. Each can be enqueued again by itself, to be timed.
  void enqueue_survey();
  void enqueue_features();
  [[nodiscard]] Network& network() const { return *network_; }
  void enqueue_composition(const frame::Outputs& outputs, frame::Map<frame::Half4> kept = {});

 private:
  void enqueue(const Frame& frame, const frame::Outputs& outputs, frame::Map<frame::Half4> kept);
  void advance_to(const Frame& frame);
  void enqueue_meter();
  [[nodiscard]] frame::History history() const;

  template <class Value>
  [[nodiscard]] frame::Map<Value> map(const Reservation& memory) const {
    return {memory.as<Value>(), picture_};
  }

  Device& device_;
  Queue& queue_;
  std::shared_ptr<const Weights> weights_;
  float blend_scale_;
  Mirrored<frame::Readings> readings_;
  Reservation histogram_, tallies_;
  std::unique_ptr<Event> started_, network_started_, network_ended_, ended_;

  // These depend on the size, and exist only while the settings call for them.
  Size picture_;
  std::unique_ptr<Network> network_;
  Reservation shrunk_;
  Reservation history_, previous_history_;
  Reservation distance_, previous_distance_;
  std::optional<MotionEstimator> estimator_;

  std::optional<Frame> frame_;    // the latest
  frame::Point jitter_change_{};  // the previous frame's jitter minus this one's
  std::uint32_t frames_since_reset_ = 0;
  bool recalls_ = false;
  bool tests_disocclusion_ = false;
  bool meter_restarts_ = false;
};

}  // namespace relume::pass
