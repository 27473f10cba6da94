#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/device.hpp"

namespace relume {

// Every device of this machine: the GPUs, unusable ones included, then `cpu` and `reference`.
std::vector<DeviceInfo> list_devices();

// What each driver says, if neither lists a GPU. Otherwise empty.
std::string why_no_gpu();

// What `auto` may settle for. A game is better off without the pass than with the CPU.
enum class Fallback { cpu, gpu_only };

// Opens `auto`, `cpu`, `reference`, `cuda[:N]` or `hip[:N]`. Only `auto` falls back: from a discrete GPU to
// an integrated one to the CPU; the device's info() says what it chose. Fails with Fault::invalid_argument
// for any other name, and with Fault::no_device and the cause if the device is missing or unusable.
std::shared_ptr<Device> open_device(std::string_view name, Fallback fallback = Fallback::cpu);

// How another API knows a GPU. Any part may be missing.
struct DeviceIdentity {
  std::optional<std::array<std::uint8_t, 8>> luid;
  std::optional<std::array<std::uint8_t, 16>> uuid;
  std::string pci_address;
};

// Opens the GPU with that LUID, else that UUID, else that PCI address, and never another one.
std::shared_ptr<Device> open_matching_device(const DeviceIdentity& identity);

}  // namespace relume
