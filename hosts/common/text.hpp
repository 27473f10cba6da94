#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// Text in the game hosts is UTF-8 on every system.
namespace relume::hosts {

inline std::filesystem::path to_path(std::string_view text) {
  return std::u8string(text.begin(), text.end());
}

inline std::string to_text(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

// A path as a user gives it: ~ is the home folder, and a relative one counts from `folder`. Empty stays
// empty.
std::string full_path(std::string_view text, const std::filesystem::path& folder);

// ASCII only: the game owns the locale.
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);

// ModelResolution, model-resolution and MODEL_RESOLUTION are one name.
std::string bare_name(std::string_view name);
inline bool same_name(std::string_view first, std::string_view second) {
  return bare_name(first) == bare_name(second);
}

}  // namespace relume::hosts
