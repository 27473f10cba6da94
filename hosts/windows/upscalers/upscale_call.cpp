#include "windows/upscalers/upscale_call.hpp"

#include <algorithm>
#include <array>

#include "windows/inject/modules.hpp"

namespace relume::windows {

bool is_readable(const void* address, std::size_t bytes) {
  return std::ranges::all_of(std::array<std::size_t, 2>{0, bytes - 1}, [&](std::size_t offset) {
    MEMORY_BASIC_INFORMATION page{};
    return VirtualQuery(static_cast<const std::byte*>(address) + offset, &page, sizeof page) != 0 &&
           page.State == MEM_COMMIT && (page.Protect & (PAGE_NOACCESS | PAGE_GUARD)) == 0;
  });
}

GraphicsApi api_of(const void* texture) {
  if (!is_readable(texture, sizeof(void*))) return GraphicsApi::other;
  const void* methods = *static_cast<const void* const*>(texture);
  if (!is_readable(methods, sizeof(void*))) return GraphicsApi::other;
  const HMODULE module = module_at(*static_cast<const void* const*>(methods));
  // The third is the debug layer, and the last is Wine's.
  constexpr std::array runtimes{"d3d12core.dll", "d3d12.dll", "d3d12sdklayers.dll", "wined3d.dll"};
  const bool is_direct3d12 = module != nullptr && std::ranges::count(runtimes, module_name(module)) != 0;
  return is_direct3d12 ? GraphicsApi::direct3d12 : GraphicsApi::other;
}

}  // namespace relume::windows
