#pragma once

#include <string>

#include "base/windows.hpp"

namespace relume::windows {

// Called under the loader's lock for every module of the process.
void hook_fsr_exports(HMODULE module);

// For a player who wonders why nothing happens.
std::string why_no_fsr_calls();

}  // namespace relume::windows
