#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plan/device.hpp"

namespace relume {

struct Backend {
  const char* name;  // a GPU's id is "NAME:INDEX"
  const char* title;
  bool is_gpu;
  std::uint32_t pci_vendor;
  DeviceList (*list)();  // loads this back end's driver and no other
  std::shared_ptr<Device> (*open)(const DeviceInfo& usable);
};

// In the order in which `auto` prefers them.
std::span<const Backend> all_backends();

std::string device_names();  // "auto, hip[:N], ..."

// These two fail with Fault::invalid_argument and the names that there are. Neither loads a driver.
const Backend& backend_named(std::string_view name);
void check_device_name(std::string_view name);

// Every device of this machine: the GPUs, unusable ones included, then `cpu`, software drivers and
// `reference`.
std::vector<DeviceInfo> list_devices();

// What each driver says, if none lists a GPU. Otherwise empty.
std::string why_no_gpu();

// Opens `auto`, or a back end's best device by its name, or a GPU by its id. Only `auto` falls back: from a
// discrete GPU to an integrated one to the CPU; the device's info() says what it chose. Fails with
// Fault::no_device and the cause if the device is missing or unusable.
std::shared_ptr<Device> open_device(std::string_view name);

// How another API knows a GPU. Any part may be missing.
struct DeviceIdentity {
  std::optional<std::array<std::uint8_t, 8>> luid;
  std::optional<std::array<std::uint8_t, 16>> uuid;
  std::string pci_address;
};

// Opens the GPU with that LUID, else that UUID, else that PCI address, and never another one.
std::shared_ptr<Device> open_matching_device(const DeviceIdentity& identity);

}  // namespace relume
