#pragma once

#include "backends/gpu/runtime/libraries.hpp"
#include "plan/device.hpp"

namespace relume::gpu {

// A missing or broken driver gives an empty list, not a failure.
DeviceList list_gpus(Api api);

}  // namespace relume::gpu
