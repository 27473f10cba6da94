#pragma once

#include <vector>

#include "frame/motion.hpp"
#include "pass/memory.hpp"

namespace relume::pass {

// Finds motion between consecutive pictures, coarse to fine, without leaving the device.
class MotionEstimator {
 public:
  // With `resamples`, pictures may be of any size, and are brought to this one.
  MotionEstimator(Device& device, Size picture, bool resamples);

  [[nodiscard]] bool is_for(Size picture, bool resamples) const {
    return motion_.size == picture && static_cast<bool>(resampled_) == resamples;
  }

  // The current picture becomes the previous one.
  void advance();
  void record_pyramid(Commands& commands, const frame::Source& source, const frame::Readings* readings);

  // Writes motion(), and whether the scene was cut.
  void record_search(Commands& commands, frame::Survey survey, frame::Readings* readings);
  [[nodiscard]] frame::Image motion() const;

 private:
  struct Level {
    frame::Brightness current, previous;
    frame::Matches backward, forward;
  };

  template <class Value>
  frame::Map<Value> allocate(Device& device, Size size);

  std::vector<Reservation> memory_;
  std::vector<Level> levels_;                                  // the finest first
  frame::Map<frame::Trial> backward_trials_, forward_trials_;  // for one level at a time
  frame::Map<std::uint32_t> motion_;
  frame::Map<frame::Half4> resampled_;
};

}  // namespace relume::pass
