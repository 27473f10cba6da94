#include "model/formats/pe.hpp"

namespace relume::formats {
namespace {

constexpr std::string_view header_name = "the DLL's header";

struct ImportTable {
  std::uint32_t directory;
  std::size_t entry_bytes;
  std::size_t name_at;
};
constexpr ImportTable import_tables[] = {{pe::imports, 20, 12}, {pe::delayed_imports, 32, 4}};
constexpr std::size_t most_imports = 1024, longest_name = 256;

}  // namespace

bool is_pe(Bytes content) {
  return has_text_at(content, 0, "MZ") && content.size() >= pe::header_pointer + 4 &&
         has_text_at(content, integer_at<std::uint32_t>(content, pe::header_pointer, ""), pe::signature);
}

PeImage::PeImage(Bytes file) : file_(file) {
  const std::uint64_t header = integer_at<std::uint32_t>(file, pe::header_pointer, header_name);
  const auto field = [&](std::size_t offset) {
    return integer_at<std::uint16_t>(file, header + offset, header_name);
  };
  if (as_text(slice(file, header, 4, header_name)) != pe::signature)
    fail(Fault::format, "it has no PE signature");
  optional_ = slice(file, header + pe::optional, field(pe::optional_size), header_name);
  is_x64_ = field(pe::machine) == pe::x86_64 &&
            integer_at<std::uint16_t>(optional_, 0, header_name) == pe::magic_64;
  sections_ = slice(file, header + pe::optional + optional_.size(),
                    pe::section_bytes * field(pe::section_count), "the DLL's section table");
}

std::uint32_t PeImage::directory(std::uint32_t index) const {
  if (!is_x64_ || index >= integer_at<std::uint32_t>(optional_, pe::directory_count, header_name)) return 0;
  return integer_at<std::uint32_t>(optional_, pe::directories + pe::directory_bytes * index, header_name);
}

Bytes PeImage::section_from(std::uint64_t address, std::uint64_t size, std::string_view what) const {
  for (std::size_t section = 0; section < sections_.size(); section += pe::section_bytes) {
    const auto field = [&](std::size_t offset) -> std::uint64_t {
      return integer_at<std::uint32_t>(sections_, section + offset, what);
    };
    const std::uint64_t start = field(pe::section_address);
    const std::uint64_t end = start + field(pe::section_size);
    if (address < start || address + size > end) continue;
    const std::uint64_t offset = field(pe::section_offset) + address - start;
    slice(file_, offset, size, what);
    return file_.subspan(offset, std::min(end - address, file_.size() - offset));
  }
  fail(Fault::format, "{} lies in no section of the DLL", what);
}

std::vector<std::string> PeImage::imports(std::uint32_t which) const {
  constexpr std::string_view what = "an import";
  std::vector<std::string> names;
  for (const ImportTable& table : import_tables) {
    try {
      if (table.directory != which || directory(which) == 0) continue;
      const Bytes entries = section_from(directory(table.directory), table.entry_bytes, what);
      for (std::size_t index = 0; index < most_imports; ++index) {
        const auto address =
            integer_at<std::uint32_t>(entries, index * table.entry_bytes + table.name_at, what);
        if (address == 0) break;
        const std::string_view text = as_text(section_from(address, 1, what)).substr(0, longest_name);
        names.emplace_back(text.substr(0, text.find('\0')));
      }
    } catch (const Failure&) {
      continue;
    }
  }
  return names;
}

}  // namespace relume::formats
