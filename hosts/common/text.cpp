#include "common/text.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <cstdlib>

namespace relume::hosts {

std::string full_path(std::string_view text, const std::filesystem::path& folder) {
  if (text.empty()) return {};
  const std::filesystem::path path = to_path(text);
  if (*path.begin() == "~") {
#ifdef _WIN32
    const wchar_t* home = _wgetenv(L"USERPROFILE");
#else
    const char* home = std::getenv("HOME");
#endif
    if (home != nullptr) return to_text(home).append(text.substr(1));
  }
  return path.is_relative() ? to_text(folder / path) : std::string(text);
}

std::string lower_case(std::string_view text) {
  return boost::algorithm::to_lower_copy(std::string(text), std::locale::classic());
}

std::string upper_case(std::string_view text) {
  return boost::algorithm::to_upper_copy(std::string(text), std::locale::classic());
}

std::string bare_name(std::string_view name) {
  std::string letters = lower_case(name);
  std::erase_if(letters, [](char letter) { return letter == '-' || letter == '_' || letter == ' '; });
  return letters;
}

}  // namespace relume::hosts
