#pragma once

#include <cstddef>

#include "base/portable.hpp"

namespace relume {

struct Size {
  int width = 0;
  int height = 0;

  [[nodiscard]] RELUME_PORTABLE constexpr std::size_t area() const {
    return static_cast<std::size_t>(width) * static_cast<std::size_t>(height);
  }
  friend bool operator==(Size, Size) = default;
};

inline constexpr int largest_side = 16384;
inline constexpr std::size_t largest_area = std::size_t{1} << 26;

}  // namespace relume
