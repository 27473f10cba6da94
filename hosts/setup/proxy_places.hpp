// Where in a game's folder the proxy may lie.
#pragma once

#include <vector>

#include "setup/game_folder.hpp"

namespace relume::setup {

inline constexpr const char* plug_in_name = "relume.asi";

bool has_optiscaler(const GameFolder& game);

// In the folder that OptiScaler loads plug-ins from, or else beside the program, for an ASI loader.
std::filesystem::path place_for_plug_in(const GameFolder& game);

// Whether or not there is a file.
std::vector<std::filesystem::path> proxy_places(const GameFolder& game);

}  // namespace relume::setup
