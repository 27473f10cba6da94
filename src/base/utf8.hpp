#pragma once

#include <filesystem>
#include <string_view>

namespace relume {

// For a name from outside: MinGW's library would read a plain string as Latin-1.
inline std::filesystem::path utf8_path(std::string_view text) {
  return std::u8string(text.begin(), text.end());
}

}  // namespace relume
