#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "model/formats/load.hpp"
#include "model/records.hpp"

// A model together with all that its container says, for the commands that describe and convert it.
namespace relume {

enum class Container { dll, blob, indexed, folder, flat, safetensors };

std::string_view name_of(Container container);

struct StoredModel {
  Container container;
  Model model;
  std::vector<std::byte> unused;                   // see unused_bytes(); empty if the container has none
  std::map<std::string, std::string> notes;        // safetensors metadata, such as "name" and "licence"
  std::string dll_version;                         // "310.8.0.0"; may be empty
  std::vector<std::filesystem::path> stage_files;  // of a folder
};

StoredModel unpack_stored(Container container, const Records& records);

// As load_model().
StoredModel read_model(const std::filesystem::path& path, NetworkChoice choice = NetworkChoice::automatic);

// From the ending .safetensors, .flat or .dll. Fails with Fault::invalid_argument for any other.
Container container_for_output(const std::filesystem::path& path);

// Whole or not at all. Only safetensors can hold notes and custom topologies.
void save_model(const std::filesystem::path& path, const StoredModel& stored);

}  // namespace relume
