#include "windows/inject/hook.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>
#include <set>

#include "common/dlssnr_on_amd_lines.hpp"
#include "windows/inject/image.hpp"
#include "windows/inject/modules.hpp"

namespace relume::windows {
namespace {

struct Patches {
  std::mutex mutex;  // taken under the loader's lock, so nothing that loads a library may hold it
  std::set<HookSite*> exports;
  std::vector<std::string> lines;

  void note(bool hooked, std::string_view name) {
    std::string line = hooked ? fmt::format(hosts::lines::hooked, name) : fmt::format("cannot hook {}", name);
    if (std::ranges::count(lines, line) == 0) lines.push_back(std::move(line));
  }
};
Patches& patches = *new Patches;  // never destroyed: libraries come and go until the process ends

template <class Value>
bool overwrite(Value& place, Value value) {
  // A table may share its page with code that another thread is running.
  MEMORY_BASIC_INFORMATION page{};
  VirtualQuery(static_cast<void*>(&place), &page, sizeof page);
  const bool has_code = page.Protect >= PAGE_EXECUTE;
  DWORD protection = 0;
  if (!VirtualProtect(static_cast<void*>(&place), sizeof place,
                      has_code ? PAGE_EXECUTE_READWRITE : PAGE_READWRITE, &protection)) {
    return false;
  }
  std::atomic_ref(place).store(value);
  VirtualProtect(static_cast<void*>(&place), sizeof place, protection, &protection);
  return true;
}

// An export is a 32-bit offset from its module, so the way to us must start less than 2 GiB above that.
std::byte* allocate_above(std::byte* base) {
  constexpr std::uintptr_t granule = 1 << 16;
  MEMORY_BASIC_INFORMATION region{};
  for (std::byte* next = base; next - base < INT32_MAX && VirtualQuery(next, &region, sizeof region) != 0;) {
    if (void* page = region.State == MEM_FREE
                         ? VirtualAlloc(next, 1, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE)
                         : nullptr) {
      return static_cast<std::byte*>(page);
    }
    const auto end = reinterpret_cast<std::uintptr_t>(region.BaseAddress) + region.RegionSize;
    next = reinterpret_cast<std::byte*>((end + granule - 1) / granule * granule);
  }
  return nullptr;
}

// It only jumps, so it serves any signature.
std::byte* make_stub(std::byte* base, void* target) {
  struct [[gnu::packed]] Stub {
    std::uint8_t move_to_rax[2] = {0x48, 0xB8};
    void* target;
    std::uint8_t jump_to_rax[2] = {0xFF, 0xE0};
  };
  const Stub stub{.target = target};
  std::byte* page = allocate_above(base);
  if (page == nullptr) return nullptr;
  std::memcpy(page, &stub, sizeof stub);
  DWORD protection = 0;
  return VirtualProtect(page, sizeof stub, PAGE_EXECUTE_READ, &protection) ? page : nullptr;
}

// Null if the place is ours already. Should it hold something else by now, that is a later tool's hook, which
// calls ours.
HookSite* claim(std::span<HookSite> sites, const void* place, void* original, std::string_view name,
                bool is_restored = false) {
  const auto is_ours = [&](const HookSite& site) { return site.place == place || site.entry == original; };
  if (!is_restored && std::ranges::any_of(sites, is_ours)) return nullptr;
  const auto unused = std::ranges::find(sites, nullptr, &HookSite::place);
  if (unused == sites.end()) {
    patches.note(false, name);
    return nullptr;
  }
  unused->place = place;
  unused->original = original;
  return &*unused;
}

}  // namespace

void patch_method(std::span<HookSite> sites, void* object, int slot, const char* name, HMODULE rewriter) {
  void** place = *static_cast<void***>(object) + slot;
  if (std::ranges::count(sites, *place, &HookSite::entry) > 0) return;
  const bool is_restored = rewriter != nullptr && module_at(*place) == rewriter;
  // Loaded anew at the same address, the table would pass for a patched one.
  pin_module_at(static_cast<void*>(place));
  const std::scoped_lock lock(patches.mutex);
  if (const auto site = std::ranges::find(sites, *place, &HookSite::original);
      is_restored && site != sites.end()) {
    overwrite(*place, site->entry);
    return;
  }
  if (const HookSite* site = claim(sites, static_cast<void*>(place), *place, name, is_restored)) {
    patches.note(overwrite(*place, site->entry), name);
  }
}

void patch_export(std::span<HookSite> sites, HMODULE module, const char* name) {
  const Image image(module);
  DWORD* place = image.export_entry(name);
  if (place == nullptr) return;
  const std::string full_name = fmt::format("{}!{}", module_file(module).filename().string(), name);
  const std::vector<HMODULE> importers = loaded_modules();

  const std::scoped_lock lock(patches.mutex);
  HookSite* site = claim(sites, place, image.at<void>(*place), full_name);
  if (site == nullptr) return;
  site->exporter = module;
  patches.exports.insert(site);
  std::byte* base = image.at<std::byte>(0);
  std::byte* stub = make_stub(base, site->entry);
  const bool hooked = stub != nullptr && overwrite(*place, static_cast<DWORD>(stub - base));
  patches.note(hooked, full_name);
  if (!hooked) return;
  for (const HMODULE importer : importers) {
    for (void** import : Image(importer).imports_of(site->original)) overwrite<void*>(*import, stub);
  }
}

void release_hooks(HMODULE module) {
  const std::scoped_lock lock(patches.mutex);
  for (HookSite* site : patches.exports) {
    if (site->exporter == module) site->place = nullptr;
  }
}

std::vector<std::string> take_hook_lines() {
  const std::scoped_lock lock(patches.mutex);
  return std::exchange(patches.lines, {});
}

}  // namespace relume::windows
