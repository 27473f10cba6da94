#pragma once

#include <filesystem>
#include <string>

#include "base/library.hpp"

// Finds and loads a GPU maker's library.
namespace relume::gpu {

enum class Api { cuda, hip };

// From now on HIP comes from that file alone. With no path, RELUME_HIP_RUNTIME's file does, or else a search.
// Fails if another is loaded already.
void choose_hip_library(const std::string& path);

// Fails with Fault::no_device and the reason.
Library open_library(Api api);

// The search itself, in the system whose folders lie under `root`.
Library find_hip_library(const std::filesystem::path& root);

}  // namespace relume::gpu
