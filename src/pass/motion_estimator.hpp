#pragma once

#include <vector>

#include "frame/motion.hpp"
#include "pass/context.hpp"

namespace relume::pass {

// Finds motion between consecutive pictures of one size, coarse to fine, without leaving the device.
class MotionEstimator {
 public:
  MotionEstimator(Device& device, Queue& queue, Size picture);

  // The current picture becomes the previous one.
  void advance();
  void enqueue_pyramid(const frame::Source& source, frame::Map<frame::Half4> shrunk,
                       const frame::Readings* readings);

  // Writes motion(), and whether the scene was cut.
  void enqueue_search(frame::Survey survey, frame::Readings* readings);
  [[nodiscard]] frame::Image motion() const;

 private:
  struct Level {
    frame::Brightness current, previous;
    frame::Matches backward, forward;
  };

  template <class Value>
  frame::Map<Value> allocate(Device& device, Size size);

  Queue& queue_;
  std::vector<Reservation> memory_;
  std::vector<Level> levels_;                                  // the finest first
  frame::Map<frame::Trial> backward_trials_, forward_trials_;  // for one level at a time
  frame::Map<std::uint32_t> motion_;
};

}  // namespace relume::pass
