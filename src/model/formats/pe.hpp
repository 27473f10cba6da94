#pragma once

#include <string>
#include <vector>

#include "model/formats/binary.hpp"

// The headers of Windows programs and libraries.
namespace relume::formats {

namespace pe {
inline constexpr std::string_view signature{"PE\0\0", 4};
inline constexpr std::size_t header_pointer = 0x3C;
// From the signature.
inline constexpr std::size_t machine = 4, section_count = 6, optional_size = 20, characteristics = 22,
                             optional = 24;
// From the optional header. A directory is an address and a size.
inline constexpr std::size_t directory_count = 108, directories = 112, directory_bytes = 8;
// From a section's header.
inline constexpr std::size_t section_memory_size = 8, section_address = 12, section_size = 16,
                             section_offset = 20;
inline constexpr std::size_t section_bytes = 40;

inline constexpr std::uint16_t x86_64 = 0x8664, magic_64 = 0x020B;
inline constexpr std::uint32_t exports = 0, imports = 1, resources = 2, delayed_imports = 13;  // directories
}  // namespace pe

bool is_pe(Bytes content);

// It refers to the file's bytes. Damage fails with Fault::format.
class PeImage {
 public:
  explicit PeImage(Bytes file);

  [[nodiscard]] bool is_x64() const { return is_x64_; }

  // The address of a directory; 0 if there is none, or the image is not x64.
  [[nodiscard]] std::uint32_t directory(std::uint32_t index) const;

  // From an address to the end of its section, which must hold at least `size` more bytes.
  [[nodiscard]] Bytes section_from(std::uint64_t address, std::uint64_t size, std::string_view what) const;

  // The libraries that pe::imports or pe::delayed_imports names. Damage only ends the list, as packed
  // programs have it.
  [[nodiscard]] std::vector<std::string> imports(std::uint32_t which) const;

 private:
  Bytes file_;
  Bytes optional_;
  Bytes sections_;
  bool is_x64_;
};

}  // namespace relume::formats
