#pragma once

#include "model/formats/stored.hpp"

// An OpenDLSS-NR model folder: a manifest that says where in the stage files each record lies.
namespace relume::formats {

inline constexpr std::string_view manifest_name = "manifest.json";

bool is_manifest(Bytes content);
StoredModel read_folder(Bytes manifest, const std::filesystem::path& folder);

}  // namespace relume::formats
