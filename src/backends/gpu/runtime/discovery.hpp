#pragma once

#include <string>
#include <vector>

#include "plan/device.hpp"

namespace relume::gpu {

struct GpuList {
  std::vector<DeviceInfo> devices;  // unusable ones too
  std::string why_empty;
};

// Of Backend::cuda or Backend::hip. A missing or broken driver gives an empty list, not a failure.
GpuList list_gpus(Backend backend);

}  // namespace relume::gpu
