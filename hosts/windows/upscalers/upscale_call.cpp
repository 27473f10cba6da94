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
  // Other tools hook single methods, so the table itself tells best.
  HMODULE module = module_at(methods);
  if (module == nullptr) module = module_at(*static_cast<const void* const*>(methods));
  if (module == nullptr) return GraphicsApi::other;
  // Those with "layers" are for debugging, and the last is Wine's.
  constexpr std::array eleven{"d3d11.dll", "d3d11_3sdklayers.dll"};
  constexpr std::array twelve{"d3d12core.dll", "d3d12.dll", "d3d12sdklayers.dll", "wined3d.dll"};
  const std::string name = module_name(module);
  if (std::ranges::count(eleven, name) != 0) return GraphicsApi::direct3d11;
  return std::ranges::count(twelve, name) != 0 ? GraphicsApi::direct3d12 : GraphicsApi::other;
}

}  // namespace relume::windows
