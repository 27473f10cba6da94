#pragma once

#include <cstdint>
#include <string>

namespace relume::files {

// Unsigned numbers of up to four bytes in a header. Past the end there are zeros, and nothing is written.
struct ByteOrder {
  bool big_endian;

  [[nodiscard]] std::uint32_t get(std::string_view bytes, std::size_t at, std::size_t size) const {
    std::uint32_t value = 0;
    for (std::size_t index = 0; index < size && at + size <= bytes.size(); ++index) {
      value = value << 8 | static_cast<unsigned char>(bytes[at + (big_endian ? index : size - 1 - index)]);
    }
    return value;
  }

  void set(std::string& bytes, std::size_t at, std::size_t size, std::size_t value) const {
    for (std::size_t index = 0; index < size && at + size <= bytes.size(); ++index) {
      bytes[at + (big_endian ? size - 1 - index : index)] = static_cast<char>(value >> 8 * index);
    }
  }

  [[nodiscard]] std::string bytes_of(std::size_t size, std::size_t value) const {
    std::string bytes(size, '\0');
    set(bytes, 0, size, value);
    return bytes;
  }
};

inline constexpr ByteOrder big_endian{true};
inline constexpr ByteOrder little_endian{false};

}  // namespace relume::files
