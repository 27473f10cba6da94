// Hooks that change pointers in tables and never a function's code, so that they chain with other tools'
// hooks.
#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include "base/windows.hpp"

namespace relume::d3d12 {

// The log's lines for the hooks made since the last call. Hooks are made before there is a log.
std::vector<std::string> take_hook_lines();

// One COM method, in as many vtables as are met: wrappers have their own.
class MethodHook {
 public:
  constexpr MethodHook(const char* name, int slot) : name_(name), slot_(slot) {}

  template <class Function>
  void install(void* object, Function* replacement) {
    patch(object, reinterpret_cast<void*>(replacement));
  }

  // Calls what was in the object's vtable before us.
  template <class Result, class... Arguments>
  Result call(void* object, Arguments... arguments) const {
    return reinterpret_cast<Result (*)(void*, Arguments...)>(original(object))(object, arguments...);
  }

 private:
  struct Entry {
    void** place = nullptr;
    void* original = nullptr;
  };

  void patch(void* object, void* replacement);
  [[nodiscard]] void* original(void* object) const;

  const char* name_;
  int slot_;
  std::array<Entry, 16> entries_{};
  std::atomic<int> count_ = 0;
};

// Takes the place of an exported function of up to three arguments. The fourth is the function that it
// replaces.
using Detour = long (*)(void* first, void* second, void* third, void* original);

inline long call_original(void* original, void* first, void* second, void* third) {
  return reinterpret_cast<long (*)(void*, void*, void*)>(original)(first, second, third);
}

// Redirects the module's export, and the imports of it that are bound already. False if it has no such
// export.
bool hook_export(HMODULE module, const char* name, Detour detour);

std::vector<HMODULE> loaded_modules();

}  // namespace relume::d3d12
