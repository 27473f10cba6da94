// Hooks that change pointers in tables and never a function's code, so that they chain with other tools'
// hooks. A replacement takes the function that it replaces, and then that function's arguments:
//
//   HRESULT present(HRESULT (*original)(IDXGISwapChain*, UINT, UINT), IDXGISwapChain*, UINT, UINT);
//   hook_method<present>(chain, 8, "IDXGISwapChain::Present");
#pragma once

#include <array>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/windows.hpp"

namespace relume::windows {

// One patched entry of a table. A replacement has several: wrappers and loaders have tables of their own.
struct HookSite {
  void* entry = nullptr;  // has the original's signature, and calls the replacement
  void* original = nullptr;
  const void* place = nullptr;  // null while the site is unused
  HMODULE exporter = nullptr;
};

template <auto replacement>
class HookSites;

template <class Result, class... Arguments, Result (*replacement)(Result (*)(Arguments...), Arguments...)>
class HookSites<replacement> {
 public:
  static std::span<HookSite> all() {
    static std::array sites = make(std::make_index_sequence<16>());
    return sites;
  }

 private:
  template <std::size_t... indices>
  static std::array<HookSite, sizeof...(indices)> make(std::index_sequence<indices...>) {
    return {HookSite{reinterpret_cast<void*>(entry<indices>)}...};
  }

  template <std::size_t index>
  static Result entry(Arguments... arguments) {
    return replacement(reinterpret_cast<Result (*)(Arguments...)>(all()[index].original), arguments...);
  }
};

void patch_method(std::span<HookSite> sites, void* object, int slot, const char* name, HMODULE rewriter);
void patch_export(std::span<HookSite> sites, HMODULE module, const char* name);

// Not under the loader's lock. If `rewriter` has put a function of its own back, the hook is made anew.
// Each of its functions takes one site, however many tables hold it.
template <auto replacement>
void hook_method(void* object, int slot, const char* name, HMODULE rewriter = nullptr) {
  patch_method(HookSites<replacement>::all(), object, slot, name, rewriter);
}

// Redirects the module's export, if it has one of that name, and the imports of it that are bound already.
template <auto replacement>
void hook_export(HMODULE module, const char* name) {
  patch_export(HookSites<replacement>::all(), module, name);
}

// The module is being unloaded, so its exports' sites can serve again.
void release_hooks(HMODULE module);

// The log's lines for the hooks made since the last call. Hooks are made before there is a log.
std::vector<std::string> take_hook_lines();

// True in the outermost of the nested hooks of one kind: wrappers and loaders pass a call through several.
class Outermost {
 public:
  explicit Outermost(int& depth) : depth_(++depth) {}
  Outermost(const Outermost&) = delete;
  Outermost& operator=(const Outermost&) = delete;
  ~Outermost() { --depth_; }
  explicit operator bool() const { return depth_ == 1; }

 private:
  int& depth_;
};

}  // namespace relume::windows
