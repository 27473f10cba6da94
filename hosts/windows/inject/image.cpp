#include "windows/inject/image.hpp"

#include <algorithm>

namespace relume::windows {

IMAGE_DATA_DIRECTORY Image::directory(int index) const {
  const auto& header = at<IMAGE_NT_HEADERS64>(at<IMAGE_DOS_HEADER>(0)->e_lfanew)->OptionalHeader;
  return header.Magic == IMAGE_NT_OPTIONAL_HDR64_MAGIC ? header.DataDirectory[index] : IMAGE_DATA_DIRECTORY{};
}

std::span<const DWORD> Image::export_names() const {
  const auto [offset, bytes] = directory(IMAGE_DIRECTORY_ENTRY_EXPORT);
  if (bytes == 0) return {};
  const auto& exports = *at<IMAGE_EXPORT_DIRECTORY>(offset);
  return {at<DWORD>(exports.AddressOfNames), exports.NumberOfNames};
}

DWORD* Image::export_entry(std::string_view name) const {
  const std::span names = export_names();
  const auto text = [&](DWORD entry) { return std::string_view(at<char>(entry)); };
  const auto found = std::ranges::lower_bound(names, name, {}, text);
  if (found == names.end() || text(*found) != name) return nullptr;
  const auto [offset, bytes] = directory(IMAGE_DIRECTORY_ENTRY_EXPORT);
  const auto& exports = *at<IMAGE_EXPORT_DIRECTORY>(offset);
  const WORD ordinal = at<WORD>(exports.AddressOfNameOrdinals)[found - names.begin()];
  DWORD* entry = at<DWORD>(exports.AddressOfFunctions) + ordinal;
  return *entry - offset < bytes ? nullptr : entry;
}

bool Image::exports_name_with(std::string_view part) const {
  return std::ranges::any_of(export_names(), [&](DWORD name) {
    return std::string_view(at<char>(name)).find(part) != std::string_view::npos;
  });
}

std::vector<void**> Image::imports_of(const void* function) const {
  const auto [offset, bytes] = directory(IMAGE_DIRECTORY_ENTRY_IMPORT);
  if (bytes == 0) return {};
  std::vector<void**> entries;
  for (auto* library = at<IMAGE_IMPORT_DESCRIPTOR>(offset); library->FirstThunk != 0; ++library) {
    for (void** entry = at<void*>(library->FirstThunk); *entry != nullptr; ++entry) {
      if (*entry == function) entries.push_back(entry);
    }
  }
  return entries;
}

}  // namespace relume::windows
