#pragma once

#include <chrono>
#include <string>

#include "common/game_session.hpp"

namespace relume::overlay {

// One line that says for a few seconds that the pass has started, been switched, or stopped.
class Notices {
 public:
  using Time = std::chrono::steady_clock::time_point;

  // For each frame. Empty if there is nothing to say.
  const std::string& at(Time now, const hosts::Settings& settings, const hosts::Status& status);

 private:
  std::string state_, told_, shown_;
  Time state_since_, told_at_;
};

}  // namespace relume::overlay
