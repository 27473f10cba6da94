#pragma once

#include "files/options.hpp"

namespace relume::files {

// Does all that can be done, reports each input that fails on stderr, and says whether none did. A fault that
// concerns the whole job is thrown.
[[nodiscard]] bool enhance(const EnhanceOptions& options);

}  // namespace relume::files
