#include "windows/inject/modules.hpp"

#include <psapi.h>

#include <array>

#include "common/text.hpp"

namespace relume::windows {
namespace {

HMODULE find_module(const void* address, DWORD flag) {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | flag, static_cast<const wchar_t*>(address),
                     &module);
  return module;
}

}  // namespace

std::vector<HMODULE> loaded_modules() {
  std::vector<HMODULE> modules(4096);
  DWORD bytes = 0;
  K32EnumProcessModules(GetCurrentProcess(), modules.data(), modules.size() * sizeof(void*), &bytes);
  modules.resize(std::min(modules.size(), bytes / sizeof(void*)));
  return modules;
}

std::string module_name(HMODULE module) { return hosts::lower_case(module_file(module).filename().string()); }

HMODULE module_at(const void* address) {
  return find_module(address, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT);
}

HMODULE pin_module_at(const void* address) { return find_module(address, GET_MODULE_HANDLE_EX_FLAG_PIN); }

// Pinned, because tables all over the process point into it.
HMODULE own_module() { return pin_module_at(reinterpret_cast<void*>(own_module)); }

std::filesystem::path system_folder() {
  std::array<wchar_t, MAX_PATH> folder{};
  GetSystemDirectoryW(folder.data(), folder.size());
  return folder.data();
}

void* find_system_function(const char* library, const char* name) {
  const HMODULE module = LoadLibraryW((system_folder() / library).c_str());
  return module == nullptr ? nullptr : reinterpret_cast<void*>(GetProcAddress(module, name));
}

}  // namespace relume::windows
