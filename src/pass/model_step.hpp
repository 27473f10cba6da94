#pragma once

#include <optional>

#include "frame/history.hpp"
#include "pass/frame.hpp"
#include "pass/motion_estimator.hpp"

namespace relume::pass {

// One model's part of a frame: its features, its network and its composition, with the history that they
// keep.
class ModelStep {
 public:
  ModelStep(Device& device, const Model& model, std::shared_ptr<const Weights> weights);

  // Whether its memory is of this frame's size. If not, prepare() replaces it, and the history is gone.
  [[nodiscard]] bool fits(const Frame& frame) const;
  [[nodiscard]] bool is_prepared(const Frame& frame) const;
  void prepare(const Frame& frame);

  // Takes the next frame. `previous` is null unless the history carries over from it.
  void advance(const Frame& frame, const Frame* previous);
  [[nodiscard]] bool recalls() const { return recalls_; }
  [[nodiscard]] bool reads_depth() const;

  // The parts of that frame, in order.
  void record_features(Commands& commands, frame::Readings* readings, frame::Survey survey);
  [[nodiscard]] Network& network() const { return *network_; }
  void record_composition(Commands& commands, frame::Readings* readings) const;

 private:
  // At the network's size. Each exists only once the settings have called for it.
  struct Maps {
    Reservation shrunk;
    Reservation history, previous_history;
    Reservation distance, previous_distance;
  };
  struct Need {
    Reservation Maps::* map;
    std::size_t bytes;
  };

  static std::array<Need, 5> needs_of(const Frame& frame);
  [[nodiscard]] frame::History history() const;
  template <class Value>
  [[nodiscard]] frame::Map<Value> map(const Reservation& memory) const {
    return {memory.as<Value>(), picture_};
  }

  Device& device_;
  std::shared_ptr<const Weights> weights_;
  float blend_scale_;

  Size largest_picture_;
  bool resizes_ = false;
  std::unique_ptr<Network> network_;
  Maps maps_;
  std::optional<MotionEstimator> estimator_;

  Frame frame_;  // the latest
  Size picture_, previous_picture_;
  frame::Point jitter_change_{};  // the previous frame's jitter minus this one's, in this one's pixels
  bool recalls_ = false;
  bool tests_disocclusion_ = false;
};

// Writes the frame's outputs from a kept residual. Without one, the frame is untouched.
void record_export(Commands& commands, const Frame& frame, const KeptResidual& kept = {});

}  // namespace relume::pass
