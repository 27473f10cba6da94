#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>

namespace relume::setup {

// What a Windows program's or library's headers say.
struct Executable {
  bool is_x64 = false;
  std::set<std::string> imports;  // in lower case, delayed ones included
};

// Nothing if the file cannot be read or is no PE image.
std::optional<Executable> read_executable(const std::filesystem::path& path);

}  // namespace relume::setup
