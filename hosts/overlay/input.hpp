#pragma once

#include <vector>

#include "common/keys.hpp"

namespace relume::overlay {

// What the player has done since the last frame.
struct Input {
  enum class Action { none, up, down, left, right, enter };
  struct Press {
    hosts::Key key;
    Action action;
    bool repeated;
  };
  std::vector<Press> presses;
  float mouse_x = -1;  // as a share of the window
  float mouse_y = -1;
  bool mouse_down = false;
};

}  // namespace relume::overlay
