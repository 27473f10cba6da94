// Loads the proxy in the ways that no game does by its imports. It imports no graphics library.
//
//   loader early PROXY    calls SetAppCompatStringPointer before DllMain, as Windows' compatibility engine
//   does loader reload PROXY   loads, uses and frees dxgi.dll twice, and says each time whose the factory's
//   method is
#include <dxgi.h>

#include <cstdio>
#include <cstring>

#include "hook.hpp"

namespace {

using relume::test::find;

void call_early(const char* proxy) {
  const HMODULE module = LoadLibraryExA(proxy, nullptr, DONT_RESOLVE_DLL_REFERENCES);
  find<void(SIZE_T, const char*)>(module, "SetAppCompatStringPointer")(4, "Text");
  std::puts("it returned");
}

void use_dxgi(HMODULE proxy) {
  const HMODULE dxgi = LoadLibraryA("dxgi.dll");
  IDXGIFactory* factory = nullptr;
  find<decltype(CreateDXGIFactory)>(dxgi, "CreateDXGIFactory")(IID_PPV_ARGS(&factory));
  const char* create_swap_chain = (*reinterpret_cast<const char***>(factory))[10];
  HMODULE owner = nullptr;
  GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                     create_swap_chain, &owner);
  std::puts(owner == proxy ? "the proxy's" : "another's");
  factory->Release();
  FreeLibrary(dxgi);
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) return 2;
  if (std::strcmp(arguments[1], "early") == 0) {
    call_early(arguments[2]);
    return 0;
  }
  const HMODULE proxy = LoadLibraryA(arguments[2]);
  use_dxgi(proxy);
  use_dxgi(proxy);
  return 0;
}
