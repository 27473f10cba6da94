#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "model/formats/stored.hpp"

// `relume model`.
namespace relume {

struct ModelIdentity {
  std::string sha256;           // of the flat model, so the same in every container
  std::string resource_sha256;  // of the records, framed as in NVIDIA's DLL; only for its two topologies
  std::string file_sha256;      // empty for a folder
  bool recognised = false;      // these are DLSS-NR's published weights
};

ModelIdentity identify(const std::filesystem::path& path, const StoredModel& stored);

void convert_model(const std::filesystem::path& input, NetworkChoice choice,
                   const std::filesystem::path& output);

// `topology` is "full", "small" or "tiny".
void synthesise_model(std::string_view topology, int seed, const std::filesystem::path& output);

}  // namespace relume
