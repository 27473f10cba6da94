#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "plan/device.hpp"

namespace relume {

struct NetworkJob {
  std::filesystem::path features;  // binary32, [y][x][lane] over the field
  Size image;
  std::filesystem::path out;
  std::optional<std::filesystem::path> from;  // if set, each segment starts from this folder's tensors
};

// `relume network`: the bare network, with every tensor between its steps written to a file.
// All inputs are checked before anything is written. Returns the number of files.
int run_network(const NetworkJob& job, const std::shared_ptr<const Model>& model, Device& device);

}  // namespace relume
