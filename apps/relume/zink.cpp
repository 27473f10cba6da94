#include "zink.hpp"

#include <glob.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <relume/relume.hpp>
#include <string>

namespace relume::cli {
namespace {

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

bool exists(const std::string& pattern) {
  glob_t found{};
  const bool matches = glob(pattern.c_str(), GLOB_BRACE, nullptr, &found) == 0;
  globfree(&found);
  return matches;
}

}  // namespace

bool turn_zink_on() {
  constexpr std::array choices{"MESA_LOADER_DRIVER_OVERRIDE", "GALLIUM_DRIVER", "__GLX_VENDOR_LIBRARY_NAME"};
  if (std::ranges::any_of(choices, is_set) ||
      !exists("/usr/{lib,lib64,lib/*-linux-gnu,lib/*-linux-gnu/GL/default/lib}/dri/zink_dri.so"))
    return false;
  // Where Zink finds no device, OpenGL programs would not start at all.
  const std::vector<relume_device_info> devices = api::Device::list("vulkan");
  if (std::ranges::none_of(
          devices, [](const auto& device) { return device.is_gpu != 0 && device.unusable[0] == 0; })) {
    if (devices.empty() || exists("/dev/{dri/*,nvidiactl}")) return false;
    setenv("LIBGL_ALWAYS_SOFTWARE", "1", 1);  // as OpenGL would be anyway
  }
  setenv("MESA_LOADER_DRIVER_OVERRIDE", "zink", 1);
  setenv("__GLX_VENDOR_LIBRARY_NAME", "mesa", 1);  // in place of NVIDIA's own
  return true;
}

}  // namespace relume::cli
