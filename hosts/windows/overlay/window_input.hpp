// The keys and the mouse, from the messages of the game's window.
#pragma once

#include <vector>

#include "base/windows.hpp"

namespace relume::d3d12 {

struct Input {
  struct Press {
    int key;
    bool repeated;
  };
  std::vector<Press> presses;
  float mouse_x = -1;  // as a share of the window
  float mouse_y = -1;
  bool mouse_down = false;
};

// What has come since the last call. While `captures`, the game gets neither the mouse nor the arrows and
// Enter.
Input take_input(HWND window, bool captures);

}  // namespace relume::d3d12
