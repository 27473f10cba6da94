#pragma once

#include <functional>
#include <memory>

#include "backends/gpu/runtime/code_object.hpp"
#include "backends/gpu/runtime/gpu.hpp"

namespace relume::gpu {

// What Device::load does. It belongs to the launcher, which the runtime does not know.
using LoadWeights = std::function<std::shared_ptr<const Weights>(std::shared_ptr<Gpu>, const Model&)>;

// Opens a device from list_gpus() with the embedded kernels. Fails with Fault::unsupported if it is
// unusable, and with Fault::device if it cannot run a kernel.
std::shared_ptr<Gpu> open_gpu(const DeviceInfo& info, LoadWeights load_weights);

// The same with kernels of the caller's choice, which must outlive the device.
std::shared_ptr<Gpu> open_gpu(const DeviceInfo& info, const CodeObject& code, LoadWeights load_weights);

}  // namespace relume::gpu
