// What a support thread would ask for. Nothing here changes a file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace relume::doctor {

struct Finding {
  std::string text;
  std::string next_step;  // empty if all is well
};

using Findings = std::vector<Finding>;

Findings check_devices();

// The settings in force in `folder`, their bad lines, and their models. `shared_folder` may be empty.
Findings check_settings(const std::filesystem::path& folder, const std::filesystem::path& shared_folder);

// The proxy in a Windows game's folder.
Findings check_proxy(const std::filesystem::path& folder);

// Each registration of the layer that the Vulkan loader would find, against this relume's own.
Findings check_layers(const std::filesystem::path& own_library);

// How the last run in that log ended.
Finding check_log(const std::filesystem::path& file);

}  // namespace relume::doctor
