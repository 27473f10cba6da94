#pragma once

#include "files/picture.hpp"

namespace relume::files {

// Blender leaves its Vector pass at zero while motion blur is on. History would then smear all that moves.
class StillnessCheck {
 public:
  // Whether the vectors have said that nothing moves, while the pictures have changed.
  bool is_contradicted(const Picture& picture, const Guide& motion, bool follows);

 private:
  std::vector<float> blocks_;  // of the last picture, if its vectors were all zero
  bool contradicted_ = false;
};

}  // namespace relume::files
