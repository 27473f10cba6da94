#pragma once

#include "base/files.hpp"

namespace relume::pass {

// The content of models/clarity.safetensors, which is embedded in the library.
Bytes built_in_model();

}  // namespace relume::pass
