// The keys and the mouse are watched over an X11 connection of our own, so that the program's events are left
// alone.
#pragma once

#include <cstdint>

#include "common/game_session.hpp"
#include "overlay/input.hpp"

namespace relume::vulkan {

// A window that the program draws in. Keys count only while it has the focus.
void note_window(std::uint32_t window);

// For as long as the program runs. Without an X server, no key is ever pressed.
void watch_keys(hosts::GameSession& session);

// What has come for the open panel since the last call.
overlay::Input take_input();

}  // namespace relume::vulkan
