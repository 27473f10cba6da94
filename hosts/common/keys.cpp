#include "common/keys.hpp"

#include <vector>

#include "common/text.hpp"

namespace relume::hosts {

std::optional<Key> find_key(std::string_view name) {
  std::vector<Key> keys = {{},
                           {"End", 0x23, 0xFF57},
                           {"Home", 0x24, 0xFF50},
                           {"Insert", 0x2D, 0xFF63},
                           {"Delete", 0x2E, 0xFFFF},
                           {"PageUp", 0x21, 0xFF55},
                           {"PageDown", 0x22, 0xFF56},
                           {"Pause", 0x13, 0xFF13},
                           {"ScrollLock", 0x91, 0xFF14},
                           {"Backspace", 0x08, 0xFF08},
                           {"Tab", 0x09, 0xFF09}};
  for (int index = 0; index < 24; ++index) {
    keys.push_back({'F' + std::to_string(index + 1), 0x70 + index, 0xFFBEU + index});
  }
  for (int index = 0; index < 10; ++index) {
    keys.push_back({std::to_string(index), '0' + index, 0x30U + index});
    keys.push_back({"Numpad" + std::to_string(index), 0x60 + index, 0xFFB0U + index});
  }
  for (int index = 0; index < 26; ++index) {
    keys.push_back({std::string(1, static_cast<char>('A' + index)), 'A' + index, 0x61U + index});
  }
  for (const Key& key : keys) {
    if (same_name(key.name, name)) return key;
  }
  return std::nullopt;
}

}  // namespace relume::hosts
