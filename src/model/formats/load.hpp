#pragma once

#include <filesystem>
#include <string_view>

#include "base/files.hpp"
#include "model/model.hpp"

namespace relume {

// Some DLLs hold two networks. `automatic` takes the full one there, and elsewhere whatever the file
// holds. Asking for a network that the file lacks is an error.
enum class NetworkChoice { automatic, full, small };

// From "auto", "full" or "small".
NetworkChoice parse_network_choice(std::string_view text);

// Any container of docs/models.md, told by its content, or the name of a built-in model. A DLL is never run.
// Fails with Fault::file or Fault::format, and a message that starts with the path.
Model load_model(const std::filesystem::path& path, NetworkChoice choice = NetworkChoice::automatic);

// The same for a file's content, which is not needed afterwards. Messages start with `name`.
Model load_model(Bytes content, std::string_view name, NetworkChoice choice = NetworkChoice::automatic);

}  // namespace relume
