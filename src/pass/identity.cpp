#include "pass/identity.hpp"

#include <algorithm>
#include <cctype>
#include <string_view>

#include "base/error.hpp"

namespace relume::pass {
namespace {

template <std::size_t count>
bool same_id(const std::optional<std::array<std::uint8_t, count>>& known,
             const std::uint8_t (&wanted)[count]) {
  return known && std::ranges::equal(*known, wanted) && *known != std::array<std::uint8_t, count>{};
}

// Drivers differ in the case of hexadecimal digits.
bool same_address(std::string_view known, std::string_view wanted) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  return !wanted.empty() && std::ranges::equal(known, wanted, {}, lower, lower);
}

}  // namespace

DeviceInfo find_gpu(const std::vector<DeviceInfo>& devices, const relume_device_identity& identity) {
  const std::string_view address(std::begin(identity.pci_address),
                                 std::ranges::find(identity.pci_address, '\0'));
  const auto closeness = [&](const DeviceInfo& device) {
    if (!device.is_gpu()) return 0;
    if (same_id(device.luid, identity.luid)) return 3;
    if (same_id(device.uuid, identity.uuid)) return 2;
    return same_address(device.pci_address, address) ? 1 : 0;
  };
  const auto best = std::ranges::max_element(devices, {}, closeness);
  if (best == devices.end() || closeness(*best) == 0) {
    fail(Fault::no_device, "none of the {} HIP or CUDA devices has the given LUID, UUID or PCI address",
         std::ranges::count_if(devices, &DeviceInfo::is_gpu));
  }
  return *best;
}

}  // namespace relume::pass
