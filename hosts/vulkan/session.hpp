// The layer's one GameSession, and the keys that steer it.
#pragma once

#include "common/game_session.hpp"

namespace relume::vulkan {

// Made at the first swap chain, so that a program that shows nothing leaves no trace. It never ends: other
// threads may still be presenting while the program exits.
hosts::GameSession& session();

// Whether the action succeeded. If not, the log and the status say why.
template <class Action>
bool attempt(Action action) noexcept {
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    try {
      session().skip_frame(error.what());
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): there is nowhere left to say it
    }
    return false;
  }
}

}  // namespace relume::vulkan
