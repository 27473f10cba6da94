// The entry point. It only watches libraries arrive: a launcher that loads the proxy gets no thread and no
// log.
#include <algorithm>

#include "common/text.hpp"
#include "windows/inject/hooks.hpp"
#include "windows/inject/patch.hpp"

namespace relume::d3d12 {
namespace {

struct LoaderNotice {
  ULONG flags;
  const void* path;
  const void* name;
  HMODULE module;
};
constexpr ULONG module_loaded = 1;
using Listener = void (*)(ULONG reason, const LoaderNotice*, void* context);

void inspect(HMODULE module) noexcept try {
  if (module == own_module()) return;
  hook_dxgi_exports(module);
  hook_fsr_exports(module);
} catch (const std::exception&) {
  return;  // out of memory, inside the loader: the module stays unhooked
}

void watch_modules() {
  const auto listen = reinterpret_cast<LONG (*)(ULONG, Listener, void*, void**)>(
      find_system_function("ntdll.dll", "LdrRegisterDllNotification"));
  const Listener listener = [](ULONG reason, const LoaderNotice* notice, void*) {
    if (reason == module_loaded) inspect(notice->module);
  };
  void* cookie = nullptr;
  if (listen != nullptr) listen(0, listener, nullptr, &cookie);
  for (const HMODULE module : loaded_modules()) inspect(module);
}

}  // namespace

HMODULE own_module() {
  // Pinned, because tables all over the process point into it.
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     reinterpret_cast<const wchar_t*>(own_module), &module);
  return module;
}

std::string upscaler_modules() {
  std::string names;
  for (const HMODULE module : loaded_modules()) {
    const std::string name = hosts::lower_case(module_file(module).filename().string());
    for (const char* start : {"amd_fidelityfx", "ffx_", "libxess", "nvngx_dlss"}) {
      if (name.starts_with(start)) names += (names.empty() ? "" : ", ") + name;
    }
  }
  return names.empty() ? "none" : names;
}

}  // namespace relume::d3d12

extern "C" BOOL WINAPI DllMain(HINSTANCE /*module*/, DWORD reason, void* /*reserved*/) {
  if (reason == DLL_PROCESS_ATTACH) relume::d3d12::watch_modules();
  return TRUE;
}
