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

// ASCII only: the game owns the locale.
inline std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return result;
}

// ModelResolution, model-resolution and MODEL_RESOLUTION are one name.
inline bool same_name(std::string_view first, std::string_view second) {
  const auto bare = [](std::string_view name) {
    std::string letters = lower_case(name);
    std::erase_if(letters, [](char letter) { return letter == '-' || letter == '_' || letter == ' '; });
    return letters;
  };
  return bare(first) == bare(second);
}

}  // namespace relume::hosts
