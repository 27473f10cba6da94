#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace relume::setup {

// A game's folder as Windows sees it: letter case does not tell names apart.
class GameFolder {
 public:
  // Fails with Fault::file if it is no folder that can be listed.
  explicit GameFolder(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  // Both take a name in lower case. The path has the spelling on disk, if the entry exists.
  [[nodiscard]] bool has(const std::string& name) const { return entries_.contains(name); }
  [[nodiscard]] std::filesystem::path operator/(const std::string& name) const;

  [[nodiscard]] const std::map<std::string, std::filesystem::path>& entries() const { return entries_; }

  // The folder further down where engines keep the real program, when this one has only a launcher.
  [[nodiscard]] std::optional<std::filesystem::path> inner_program_folder() const;

  // Looks through the whole game, of which this folder may be a part.
  [[nodiscard]] std::optional<std::filesystem::path> find_anti_cheat() const;

 private:
  std::filesystem::path path_;
  std::map<std::string, std::filesystem::path> entries_;
};

}  // namespace relume::setup
