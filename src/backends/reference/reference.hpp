#pragma once

#include <functional>
#include <memory>

#include "plan/device.hpp"

// The exact arithmetic of docs/network.md, in which every bit is fixed. It judges the other back ends.
namespace relume {

// Sees the maps inside a step, a few rows at a time, from any thread and in any order: "lift", "merge<B>",
// "merge<B>raw", "inner<B>m", "inner<B>y", "inner<B>z", "inner<B>o", "block<B>raw" and "pool<B>".
// The tensor's offset is that of `rows` within the map. A pool's surplus rows, which are zero, are not shown.
using ReferenceObserver = std::function<void(const Tensor& tensor, Bytes rows)>;

DeviceInfo reference_device_info();
std::shared_ptr<Device> make_reference_device(const ReferenceObserver& observer = {});

}  // namespace relume
