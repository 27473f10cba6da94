#pragma once

#include "base/files.hpp"

namespace relume::jobs {

// The content of models/clarity.safetensors, which is embedded in the library.
Bytes built_in_model();

}  // namespace relume::jobs
