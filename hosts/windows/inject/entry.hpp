#pragma once

#include <cstdint>

namespace relume::windows {

// Rises whenever a library is loaded or unloaded.
std::uint64_t module_changes();

}  // namespace relume::windows
