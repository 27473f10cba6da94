#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/windows.hpp"

namespace relume::windows {

// The import and export tables of a loaded module.
class Image {
 public:
  explicit Image(HMODULE module) : base_(reinterpret_cast<std::byte*>(module)) {}

  template <class Value>
  [[nodiscard]] Value* at(DWORD offset) const {
    return reinterpret_cast<Value*>(base_ + offset);
  }

  // Where the function's offset stands. Null also if the export only forwards to another library.
  [[nodiscard]] DWORD* export_entry(std::string_view name) const;
  [[nodiscard]] bool exports_name_with(std::string_view part) const;
  [[nodiscard]] std::vector<void**> imports_of(const void* function) const;

 private:
  [[nodiscard]] IMAGE_DATA_DIRECTORY directory(int index) const;
  [[nodiscard]] std::span<const DWORD> export_names() const;

  std::byte* base_;
};

}  // namespace relume::windows
