// How the layer tells `relume run` that a program has reached it: it removes the empty file that a variable
// names.
#pragma once

#include <cstdlib>
#include <filesystem>

namespace relume::hosts {

inline constexpr const char* reached_mark_variable = "RELUME_RUN_MARK";
inline constexpr const char* reached_mark_prefix = "relume-run-";

inline void remove_reached_mark() {
  const char* given = std::getenv(reached_mark_variable);
  const std::filesystem::path mark = given != nullptr ? given : "";
  std::error_code ignored;
  if (mark.filename().string().starts_with(reached_mark_prefix) && is_empty(mark, ignored))
    remove(mark, ignored);
}

}  // namespace relume::hosts
