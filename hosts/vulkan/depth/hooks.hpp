// The program's calls that the search for depth listens to. Each is null for another name.
#pragma once

#include <string_view>

#include "base/vulkan.hpp"

namespace relume::vulkan {

PFN_vkVoidFunction depth_object_hook(std::string_view name);
PFN_vkVoidFunction depth_command_hook(std::string_view name);

// On Vulkan 1.3 an extension's name for a call is the same call.
inline bool names_call(std::string_view name, std::string_view call) {
  if (!name.starts_with(call)) return false;
  name.remove_prefix(call.size());
  return name.empty() || name == "KHR" || name == "EXT" || name == "AMD";
}

}  // namespace relume::vulkan

#define RELUME_DEPTH_HOOK(call, ...) \
  if (names_call(name, "vk" #call))  \
  return reinterpret_cast<PFN_vkVoidFunction>(static_cast<PFN_vk##call>(__VA_ARGS__))
