// The libraries of the process.
#pragma once

#include <string>
#include <vector>

#include "base/windows.hpp"

namespace relume::windows {

std::vector<HMODULE> loaded_modules();

// In lower case.
std::string module_name(HMODULE module);
// Null if the address lies in no module.
HMODULE module_at(const void* address);
// The same, and the module is never unloaded.
HMODULE pin_module_at(const void* address);
HMODULE own_module();

std::filesystem::path system_folder();
// The proxy imports neither Direct3D nor DXGI: it may be dxgi.dll itself. Null if the library or the function
// is missing.
void* find_system_function(const char* library, const char* name);

}  // namespace relume::windows
