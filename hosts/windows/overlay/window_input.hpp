// The keys and the mouse, from the messages of the game's window.
#pragma once

#include "base/windows.hpp"
#include "overlay/input.hpp"

namespace relume::overlay {

// What has come since the last call. While `captures`, the game gets neither the mouse nor the arrows and
// Enter.
Input take_input(HWND window, bool captures);

}  // namespace relume::overlay
