// Finds the game among the programs in its folder, which may also hold launchers and tools.
#pragma once

#include "setup/game_folder.hpp"

namespace relume::setup {

// Each enum runs from the least to the most.
enum class Drawing { unknown, dxgi, direct3d11, direct3d12 };
enum class Loading { never, late, through_another, directly };

struct Program {
  std::filesystem::path file;
  bool is_x64 = true;
  Drawing drawing = Drawing::unknown;
  std::map<std::string, Loading> libraries;  // its imports, and those of the folder's libraries that it loads

  [[nodiscard]] Loading loads(const std::string& name) const {
    return libraries.contains(name) ? libraries.at(name) : Loading::never;
  }
};

// Nothing if there is no program.
std::optional<Program> find_game(const GameFolder& folder);

}  // namespace relume::setup
