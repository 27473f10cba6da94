#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace relume::hosts {

// A key of the keyboard, as each window system numbers it. Both numbers are 0 for "none".
struct Key {
  std::string name = "none";
  int virtual_key = 0;       // Windows
  std::uint32_t keysym = 0;  // X11

  // `pressed` has one of the two numbers.
  [[nodiscard]] bool is(const Key& pressed) const {
    return pressed.keysym != 0 ? pressed.keysym == keysym
                               : virtual_key != 0 && pressed.virtual_key == virtual_key;
  }
};

std::optional<Key> find_key(std::string_view name);

}  // namespace relume::hosts
