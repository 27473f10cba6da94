#include "setup/executable.hpp"

#include "common/text.hpp"
#include "model/formats/pe.hpp"

namespace relume::setup {
namespace {

namespace pe = formats::pe;

// Linkers put the names behind their table.
bool exports(const formats::PeImage& image, std::string_view name) try {
  const std::uint32_t table = image.directory(pe::exports);
  return table != 0 &&
         formats::as_text(image.section_from(table, 1, "its exports")).find(name) != std::string_view::npos;
} catch (const Failure&) {
  return false;  // a packed program
}

}  // namespace

std::optional<Executable> read_executable(const std::filesystem::path& path) try {
  const MappedFile file(path);
  if (!formats::is_pe(file.bytes())) return std::nullopt;
  const formats::PeImage image(file.bytes());
  Executable executable{image.is_x64(), exports(image, "D3D12SDKVersion")};
  for (const std::string& name : image.imports(pe::imports))
    executable.imports.insert(hosts::lower_case(name));
  for (const std::string& name : image.imports(pe::delayed_imports)) {
    executable.delayed_imports.insert(hosts::lower_case(name));
  }
  return executable;
} catch (const Failure&) {
  return std::nullopt;  // some stores keep a game's program unreadable
}

}  // namespace relume::setup
