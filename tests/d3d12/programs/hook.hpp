#pragma once

#include <windows.h>

#include <utility>

namespace relume::test {

// Puts a function into a vtable, as another tool would. Each instantiation hooks once.
template <int slot, class Function, int instance = 0>
struct Hook {
  static inline Function* earlier = nullptr;

  static void install(void* object, Function* replacement) {
    if (earlier != nullptr) return;
    auto** place = *static_cast<Function***>(object) + slot;
    DWORD protection = 0;
    VirtualProtect(reinterpret_cast<void*>(place), sizeof(void*), PAGE_EXECUTE_READWRITE, &protection);
    earlier = std::exchange(*place, replacement);
  }
};

template <class Function>
Function* find(HMODULE module, const char* name) {
  // GCC allows a cast between function types only by way of void().
  return reinterpret_cast<Function*>(reinterpret_cast<void (*)()>(GetProcAddress(module, name)));
}

}  // namespace relume::test
