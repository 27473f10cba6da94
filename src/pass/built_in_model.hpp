#pragma once

#include "base/files.hpp"

namespace relume::pass {

// The content of the model file that is embedded in the library; empty if this build has none.
Bytes built_in_model();

}  // namespace relume::pass
