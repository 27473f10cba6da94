#include "windows/inject/patch.hpp"

#include <fmt/core.h>
#include <psapi.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

namespace relume::d3d12 {
namespace {

// Taken under the loader's lock, so nothing that loads a library may hold it.
std::mutex patching;
std::vector<std::string> hook_lines;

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

class Image {
 public:
  explicit Image(HMODULE module) : base_(reinterpret_cast<std::byte*>(module)) {}

  template <class Value>
  [[nodiscard]] Value* at(DWORD address) const {
    return reinterpret_cast<Value*>(base_ + address);
  }

  [[nodiscard]] IMAGE_DATA_DIRECTORY directory(int index) const {
    const auto& header = at<IMAGE_NT_HEADERS64>(at<IMAGE_DOS_HEADER>(0)->e_lfanew)->OptionalHeader;
    return header.Magic == IMAGE_NT_OPTIONAL_HDR64_MAGIC ? header.DataDirectory[index]
                                                         : IMAGE_DATA_DIRECTORY{};
  }

  // Null also if the export only forwards to another library.
  [[nodiscard]] DWORD* export_entry(std::string_view name) const {
    const auto [address, bytes] = directory(IMAGE_DIRECTORY_ENTRY_EXPORT);
    if (bytes == 0) return nullptr;
    const auto& exports = *at<IMAGE_EXPORT_DIRECTORY>(address);
    const std::span names(at<DWORD>(exports.AddressOfNames), exports.NumberOfNames);
    const auto text = [&](DWORD entry) { return std::string_view(at<char>(entry)); };
    const auto found = std::ranges::lower_bound(names, name, {}, text);
    if (found == names.end() || text(*found) != name) return nullptr;
    DWORD* entry = at<DWORD>(exports.AddressOfFunctions) +
                   at<WORD>(exports.AddressOfNameOrdinals)[found - names.begin()];
    return *entry - address < bytes ? nullptr : entry;
  }

  void replace_imports(void* original, void* replacement) const {
    const auto [address, bytes] = directory(IMAGE_DIRECTORY_ENTRY_IMPORT);
    if (bytes == 0) return;
    for (auto* library = at<IMAGE_IMPORT_DESCRIPTOR>(address); library->FirstThunk != 0; ++library) {
      for (void** entry = at<void*>(library->FirstThunk); *entry != nullptr; ++entry) {
        if (*entry == original) overwrite(*entry, replacement);
      }
    }
  }

 private:
  std::byte* base_;
};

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

std::byte* make_stub(std::byte* base, void* original, Detour detour) {
  struct [[gnu::packed]] Stub {
    std::uint8_t move_to_r9[2] = {0x49, 0xB9};
    void* original;
    std::uint8_t move_to_rax[2] = {0x48, 0xB8};
    Detour detour;
    std::uint8_t jump_to_rax[2] = {0xFF, 0xE0};
  };
  const Stub stub{.original = original, .detour = detour};
  std::byte* page = allocate_above(base);
  if (page == nullptr) return nullptr;
  std::memcpy(page, &stub, sizeof stub);
  DWORD protection = 0;
  return VirtualProtect(page, sizeof stub, PAGE_EXECUTE_READ, &protection) ? page : nullptr;
}

}  // namespace

std::vector<std::string> take_hook_lines() {
  const std::scoped_lock lock(patching);
  return std::exchange(hook_lines, {});
}

void MethodHook::patch(void* object, void* replacement) {
  void** place = *static_cast<void***>(object) + slot_;
  const std::scoped_lock lock(patching);
  // If the place is known and holds something else, that is a later tool's hook, which calls ours.
  const bool known = std::ranges::count(entries_, place, &Entry::place) != 0;
  if (known || *place == replacement || std::cmp_equal(count_.load(), entries_.size())) return;
  entries_[count_] = {place, *place};
  ++count_;
  hook_lines.push_back(
      fmt::format("{} {}", overwrite(*place, replacement) ? "hooked" : "cannot hook", name_));
}

void* MethodHook::original(void* object) const {
  void** place = *static_cast<void***>(object) + slot_;
  for (const Entry& entry : std::span(entries_).first(count_)) {
    if (entry.place == place) return entry.original;
  }
  return entries_[0].original;  // another tool has given the object a copy of its vtable
}

std::vector<HMODULE> loaded_modules() {
  std::vector<HMODULE> modules(4096);
  DWORD bytes = 0;
  K32EnumProcessModules(GetCurrentProcess(), modules.data(), modules.size() * sizeof(void*), &bytes);
  modules.resize(std::min(modules.size(), bytes / sizeof(void*)));
  return modules;
}

bool hook_export(HMODULE module, const char* name, Detour detour) {
  const Image image(module);
  DWORD* entry = image.export_entry(name);
  if (entry == nullptr) return false;
  const std::string module_name = module_file(module).filename().string();
  const std::vector<HMODULE> importers = loaded_modules();

  const std::scoped_lock lock(patching);
  void* original = image.at<void>(*entry);
  std::byte* base = image.at<std::byte>(0);
  std::byte* stub = make_stub(base, original, detour);
  const bool hooked = stub != nullptr && overwrite(*entry, static_cast<DWORD>(stub - base));
  hook_lines.push_back(fmt::format("{} {}!{}", hooked ? "hooked" : "cannot hook", module_name, name));
  if (!hooked) return true;
  for (const HMODULE importer : importers) Image(importer).replace_imports(original, stub);
  return true;
}

}  // namespace relume::d3d12
