// As ReShade and Streamline: objects of their own for the device, the queues and the lists, which take no
// others.
#pragma once

#include <algorithm>
#include <span>

#include "fakes.hpp"
#include "options.hpp"

namespace relume::test {

class Wrapper {
 public:
  enum Kind { device, queue, list };
  static constexpr GUID unwrapping{
      0x7f2c9a11, 0x3b4e, 0x4d6a, {0x81, 0x2f, 0x5e, 0x9c, 0xd3, 0x7a, 0x1b, 0x42}};

  // None is ever freed.
  static void* of(void* inner, Kind kind) {
    const std::scoped_lock lock(mutex);
    return &all.try_emplace(std::pair{inner, kind}, tables()[kind].data(), inner).first->second;
  }
  static bool is_one(const void* object) {
    return *static_cast<void* const* const*>(object) == tables()[list].data();
  }

  // The real queue, for its part, knows only real lists.
  static void guard(ID3D12CommandQueue* real) {
    using Execute = Hook<10, void(void*, UINT, void**), 9>;
    Execute::install(real, [](void* self, UINT count, void** lists) {
      if (std::any_of(lists, lists + count, is_one)) abort_on_foreign_object();
      Execute::earlier(self, count, lists);
    });
  }

  Wrapper(void** methods, void* inner) : methods_(methods), inner_(inner) {}

 private:
  using Word = std::uintptr_t;
  using Table = std::array<void*, 80>;

  template <int slot, class... Rest>
  Word call(Rest... rest) const {
    return (*static_cast<Word (***)(void*, Rest...)>(inner_))[slot](inner_, rest...);
  }

  template <int slot>
  static Word forward(Wrapper* self, Word a, Word b, Word c, Word d, Word e, Word f, Word g) {
    return self->call<slot>(a, b, c, d, e, f, g);
  }

  static HRESULT ask(Wrapper* self, const GUID* type, void** found) {
    if (*type != unwrapping) return E_NOINTERFACE;
    self->call<1>();
    return *found = self->inner_, S_OK;
  }

  template <int slot, Kind kind, class... First>
  static HRESULT give_wrapped(Wrapper* self, First... first, void** made) {
    const auto result = static_cast<HRESULT>(self->call<slot>(first..., made));
    if (SUCCEEDED(result)) *made = of(*made, kind);
    return result;
  }

  static void execute(Wrapper* self, UINT count, Wrapper** lists) {
    std::vector<void*> inner;
    for (const Wrapper* each : std::span(lists, count)) {
      if (!is_one(each)) abort_on_foreign_object();
      inner.push_back(each->inner_);
    }
    self->call<10>(count, inner.data());
  }

  static std::array<Table, 3>& tables() {
    static std::array<Table, 3> made = []<int... slots>(std::integer_sequence<int, slots...>) {
      const auto any = [](auto* function) { return reinterpret_cast<void*>(function); };
      Table plain{any(forward<slots>)...};
      plain[0] = any(ask);
      std::array<Table, 3> each{plain, plain, plain};
      each[device][8] = any(give_wrapped<8, queue, Word, Word>);
      each[device][12] = any(give_wrapped<12, list, Word, Word, Word, Word, Word>);
      each[queue][7] = each[list][7] = any(give_wrapped<7, device, Word>);
      each[queue][10] = any(execute);
      return each;
    }(std::make_integer_sequence<int, 80>());
    return made;
  }

  static inline std::mutex mutex;
  static std::map<std::pair<void*, Kind>, Wrapper> all;

  [[maybe_unused]] void** methods_;
  void* inner_;
};

inline std::map<std::pair<void*, Wrapper::Kind>, Wrapper> Wrapper::all;

// As OptiScaler, which writes a jump over the start of whatever the export leads to. That is the proxy's
// stub.
inline void patch_code_of_export(const char* name) {
  constexpr std::size_t stub_bytes = 12;
  static int (*earlier)(void*, const void*) = nullptr;
  auto* code = reinterpret_cast<std::byte*>(GetProcAddress(GetModuleHandleA(imported_library), name));
  void* moved = VirtualAlloc(nullptr, stub_bytes, MEM_COMMIT, PAGE_EXECUTE_READWRITE);
  earlier = reinterpret_cast<decltype(earlier)>(std::memcpy(moved, code, stub_bytes));
  const auto replacement = +[](void* context, const void* description) {
    std::puts("through the patch");
    return earlier(context, description);
  };
  DWORD protection = 0;
  VirtualProtect(code, stub_bytes, PAGE_EXECUTE_READWRITE, &protection);
  std::memcpy(code + 2, static_cast<const void*>(&replacement), sizeof replacement);
}

}  // namespace relume::test
