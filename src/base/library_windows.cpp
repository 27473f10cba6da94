#include "base/library.hpp"
#include "base/utf8.hpp"
#include "base/windows.hpp"

namespace relume {

std::optional<Library> Library::open(const std::string& name, std::string& reason) {
  DWORD mode = 0;
  SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);  // a message box would stop a game
  const HMODULE handle = LoadLibraryW(utf8_path(name).c_str());
  if (handle == nullptr) reason = name + ": " + last_system_error();
  SetThreadErrorMode(mode, nullptr);
  if (handle == nullptr) return std::nullopt;
  return Library(handle);
}

void* Library::find(const char* symbol) const {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), symbol));
}

}  // namespace relume
