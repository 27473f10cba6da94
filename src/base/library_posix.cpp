#include "base/library.hpp"

#include <dlfcn.h>

namespace relume {

std::optional<Library> Library::open(const std::string& name, std::string& reason) {
  if (void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) return Library(handle);
  reason = dlerror();
  return std::nullopt;
}

void* Library::find(const char* symbol) const { return dlsym(handle_, symbol); }

}  // namespace relume
