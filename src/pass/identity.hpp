#pragma once

#include <relume/relume.h>

#include <vector>

#include "plan/device.hpp"

namespace relume::pass {

// The GPU with the identity's LUID, else its UUID, else its PCI address. Fails with Fault::no_device.
DeviceInfo find_gpu(const std::vector<DeviceInfo>& devices, const relume_device_identity& identity);

}  // namespace relume::pass
