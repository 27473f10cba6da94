#include "setup/game_folder.hpp"

#include <algorithm>
#include <deque>
#include <functional>

#include "base/error.hpp"
#include "base/files.hpp"
#include "common/text.hpp"
#include "setup/program.hpp"

namespace relume::setup {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view program_folders[] = {"win64", "wingdk",   "x64",  "x64_dx12", "bin64",
                                                "bin",   "binaries", "game", "retail"};
constexpr std::string_view anti_cheat_marks[] = {
    "anticheat", "anti-cheat", "battleye", "beservice",  "beclient",  "start_protected_game",
    "gameguard", "xigncode",   "equ8",     "punkbuster", "pbsvc.exe", "mhyprot"};

std::string name_of(const fs::path& path) { return hosts::lower_case(hosts::to_text(path.filename())); }

bool is_program_folder(const fs::path& path) {
  return std::ranges::count(program_folders, name_of(path)) != 0;
}

// The shallowest match, at most `depth` folders down. The count is bounded in case `top` is a whole disk.
std::optional<fs::path> search(const fs::path& top, int depth,
                               const std::function<bool(const fs::path&)>& matches) {
  int entries_left = 200'000;
  for (std::deque<std::pair<fs::path, int>> folders{{top, 0}}; !folders.empty(); folders.pop_front()) {
    const auto [folder, level] = folders.front();
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != end(entry); entry.increment(error)) {
      if (matches(entry->path())) return entry->path();
      if (--entries_left == 0) return std::nullopt;
      if (std::error_code ignored; level < depth && entry->is_directory(ignored)) {
        folders.emplace_back(entry->path(), level + 1);
      }
    }
  }
  return std::nullopt;
}

}  // namespace

GameFolder::GameFolder(const fs::path& path) {
  std::error_code error;
  path_ = fs::canonical(path, error);
  fs::directory_iterator entry;
  if (!error) entry = fs::directory_iterator(path_, error);
  for (; !error && entry != end(entry); entry.increment(error)) entries_.emplace(name_of(*entry), *entry);
  if (error)
    fail(Fault::file, "{}: cannot open the game's folder: {}", printable_path(path), error.message());
}

fs::path GameFolder::operator/(const std::string& name) const {
  return has(name) ? entries_.at(name) : path_ / name;
}

std::optional<fs::path> GameFolder::inner_program_folder() const {
  const auto program = search(path_, 3, [&](const fs::path& file) {
    const fs::path folder = file.parent_path();
    if (folder == path_ || !name_of(file).ends_with(".exe") || !is_program_folder(folder)) return false;
    // Unreal Engine keeps its crash reporter under Engine, and the game under a folder of the game's name.
    if (name_of(*folder.lexically_relative(path_).begin()) == "engine") return false;
    return name_of(folder.parent_path()) == "binaries" ||
           find_game(GameFolder(folder)).value_or(Program{}).drawing != Drawing::unknown;
  });
  return program ? std::optional(program->parent_path()) : std::nullopt;
}

std::optional<fs::path> GameFolder::find_anti_cheat() const {
  const auto is_anti_cheat = [](const fs::path& entry) {
    return std::ranges::any_of(anti_cheat_marks, [name = name_of(entry)](std::string_view mark) {
      return name.find(mark) != std::string::npos;
    });
  };
  fs::path top = path_;
  bool in_project = false;
  for (; is_program_folder(top); top = top.parent_path()) in_project |= name_of(top) == "binaries";
  if (auto found = search(top, 4, is_anti_cheat)) return found;
  // Above an Unreal project lies the game's own folder. Other games may lie there too, so it goes no deeper.
  return in_project ? search(top.parent_path(), 0, is_anti_cheat) : std::nullopt;
}

}  // namespace relume::setup
