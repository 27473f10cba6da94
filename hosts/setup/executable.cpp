#include "setup/executable.hpp"

#include <cstdint>
#include <cstring>

#include "base/error.hpp"
#include "base/files.hpp"
#include "common/text.hpp"

namespace relume::setup {
namespace {

struct ImportTable {
  int directory;
  int entry_bytes;
  int name_at;
};
constexpr ImportTable import_tables[] = {{1, 20, 12}, {13, 32, 4}};  // ordinary and delayed
constexpr int most_imports = 1024;

// Whatever lies outside the file reads as zero, which ends every table and every name.
class Image {
 public:
  explicit Image(Bytes bytes) : bytes_(bytes), header_(word(0x3C)) {}

  [[nodiscard]] bool is_pe() const { return (word(0) & 0xFFFF) == 0x5A4D && word(header_) == 0x4550; }
  [[nodiscard]] bool is_x64() const { return (word(header_ + 4) & 0xFFFF) == 0x8664; }

  void add_names(const ImportTable& table, std::set<std::string>& names) const {
    const std::size_t directories = header_ + 24 + 112;
    const std::size_t entries = offset_of(word(directories + 8 * table.directory));
    for (int index = 0; index < most_imports; ++index) {
      const std::uint32_t name = word(entries + index * table.entry_bytes + table.name_at);
      if (name == 0) return;
      names.insert(hosts::lower_case(text(offset_of(name))));
    }
  }

 private:
  [[nodiscard]] std::uint32_t word(std::size_t offset) const {
    std::uint32_t value = 0;
    if (offset + sizeof value <= bytes_.size()) std::memcpy(&value, &bytes_[offset], sizeof value);
    return value;
  }

  [[nodiscard]] std::string text(std::size_t offset) const {
    std::string name;
    while (offset < bytes_.size() && bytes_[offset] != std::byte{} && name.size() < 256) {
      name += static_cast<char>(bytes_[offset++]);
    }
    return name;
  }

  [[nodiscard]] std::size_t offset_of(std::uint32_t address) const {
    const std::size_t sections = header_ + 24 + (word(header_ + 20) & 0xFFFF);
    for (std::size_t index = 0; index < word(header_ + 4) >> 16; ++index) {
      const std::size_t section = sections + 40 * index;
      const std::uint32_t inside = address - word(section + 12);
      if (inside < word(section + 16)) return std::size_t{word(section + 20)} + inside;
    }
    return bytes_.size();
  }

  Bytes bytes_;
  std::size_t header_;
};

}  // namespace

std::optional<Executable> read_executable(const std::filesystem::path& path) try {
  const MappedFile file(path);
  const Image image(file.bytes());
  if (!image.is_pe()) return std::nullopt;
  Executable executable{image.is_x64()};
  if (!executable.is_x64) return executable;
  for (const ImportTable& table : import_tables) image.add_names(table, executable.imports);
  return executable;
} catch (const Failure&) {
  return std::nullopt;  // some stores keep a game's program unreadable
}

}  // namespace relume::setup
