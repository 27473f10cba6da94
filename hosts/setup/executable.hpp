#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>

namespace relume::setup {

// What a Windows program's or library's headers say. Names are in lower case.
struct Executable {
  bool is_x64 = false;
  bool brings_direct3d12 = false;  // it exports D3D12SDKVersion, to ask for a runtime of its own
  std::set<std::string> imports;
  std::set<std::string> delayed_imports;
};

// Nothing if the file cannot be read or is no PE image.
std::optional<Executable> read_executable(const std::filesystem::path& path);

}  // namespace relume::setup
