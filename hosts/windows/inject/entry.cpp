// DllMain only watches libraries arrive: a launcher that loads the proxy gets no thread and no log.
#include "windows/inject/entry.hpp"

#include <atomic>

#include "windows/inject/direct3d_hooks.hpp"
#include "windows/inject/hook.hpp"
#include "windows/inject/late_start.hpp"
#include "windows/inject/modules.hpp"
#include "windows/upscalers/fsr_hooks.hpp"

namespace relume::windows {
namespace {

struct LoaderNotice {
  ULONG flags;
  const void* path;
  const void* name;
  HMODULE module;
};
constexpr ULONG module_loaded = 1;
using Listener = void (*)(ULONG reason, const LoaderNotice*, void* context);

std::atomic<std::uint64_t> changes = 0;

void inspect(HMODULE module) noexcept try {
  if (module == own_module()) return;
  hook_direct3d_exports(module);
  hook_fsr_exports(module);
} catch (const std::exception&) {
  return;  // out of memory, inside the loader: the module stays unhooked
}

// Any other only forwards its exports. The name lasts as long as the process.
bool is_first_copy() {
  CreateMutexW(nullptr, FALSE, (L"relume proxy in " + std::to_wstring(GetCurrentProcessId())).c_str());
  return GetLastError() != ERROR_ALREADY_EXISTS;
}

void watch_modules() {
  const auto listen = reinterpret_cast<LONG (*)(ULONG, Listener, void*, void**)>(
      find_system_function("ntdll.dll", "LdrRegisterDllNotification"));
  const Listener listener = [](ULONG reason, const LoaderNotice* notice, void*) {
    (reason == module_loaded ? inspect : release_hooks)(notice->module);
    ++changes;
  };
  void* cookie = nullptr;
  if (listen != nullptr) listen(0, listener, nullptr, &cookie);
  for (const HMODULE module : loaded_modules()) inspect(module);
}

}  // namespace

std::uint64_t module_changes() { return changes; }

}  // namespace relume::windows

extern "C" BOOL WINAPI DllMain(HINSTANCE /*module*/, DWORD reason, void* is_imported) {
  using namespace relume::windows;
  if (reason != DLL_PROCESS_ATTACH || !is_first_copy()) return TRUE;
  watch_modules();
  own_module();  // pins it
  if (is_imported == nullptr) catch_up_with_game();
  return TRUE;
}
