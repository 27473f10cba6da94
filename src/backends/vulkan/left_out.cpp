#include "backends/vulkan/discovery.hpp"
#include "base/error.hpp"

namespace relume::vulkan::compute {

DeviceList list_devices() { return {.why_empty = "this build has no Vulkan back end"}; }

std::shared_ptr<Device> open_device(const DeviceInfo& /*usable*/) {
  fail(Fault::no_device, "{}", list_devices().why_empty);
}

}  // namespace relume::vulkan::compute
