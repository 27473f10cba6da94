#pragma once

#include "base/files.hpp"

namespace relume::formats {

// The content of models/NAME.safetensors, which is embedded in the library. Empty for any other name.
Bytes built_in_content(std::string_view name);

// The same for a path that is such a name, unless a file or a model folder has it.
Bytes built_in_content_at(const std::filesystem::path& path);

}  // namespace relume::formats
