#include "setup/proxy_places.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "common/ini.hpp"
#include "common/text.hpp"
#include "setup/record.hpp"

namespace relume::setup {
namespace {

namespace fs = std::filesystem;

constexpr const char* optiscalers_settings = "optiscaler.ini";

// Only a folder right inside the game's counts: set-up changes nothing elsewhere.
fs::path plug_in_folder(const GameFolder& game) {
  std::string name = "plugins";
  for (const auto& entry :
       hosts::IniDocument(read_file(game / optiscalers_settings, 1 << 20)).entries("Plugins")) {
    if (entry.is_elsewhere || hosts::lower_case(entry.name) != "path") continue;
    std::string value = hosts::lower_case(entry.value);
    std::ranges::replace(value, '\\', '/');
    const fs::path folder = (hosts::to_path(value) / "").lexically_normal().parent_path();
    if (value != "auto" && folder == folder.filename() && !folder.empty() && folder != "..")
      name = hosts::to_text(folder);
  }
  return game / name;
}

}  // namespace

bool has_optiscaler(const GameFolder& game) { return game.has(optiscalers_settings); }

fs::path place_for_plug_in(const GameFolder& game) {
  return has_optiscaler(game) ? plug_in_folder(game) / plug_in_name : game / plug_in_name;
}

// Every folder, since OptiScaler or its settings may have changed since the proxy was put there.
std::vector<fs::path> proxy_places(const GameFolder& game) {
  std::vector<fs::path> places{game / plug_in_name};
  for (const char* name : proxy_names) places.push_back(game / name);
  for (const auto& [name, entry] : game.entries()) {
    if (std::error_code ignored; is_directory(symlink_status(entry, ignored)))
      places.push_back(entry / plug_in_name);
  }
  return places;
}

}  // namespace relume::setup
