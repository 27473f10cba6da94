#pragma once

#include <optional>
#include <string>

namespace relume {

// A shared library loaded at run time. It stays loaded: GPU drivers do not survive being unloaded.
class Library {
 public:
  // On failure, `reason` gets the loader's message.
  static std::optional<Library> open(const std::string& name, std::string& reason);

  // Null if the library lacks the symbol.
  [[nodiscard]] void* find(const char* symbol) const;

 private:
  explicit Library(void* handle) : handle_(handle) {}
  void* handle_;
};

}  // namespace relume
