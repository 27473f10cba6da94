#pragma once

#include <functional>
#include <string>

#include "plan/device.hpp"

namespace relume {

// `relume selftest`: holds a device to the reference on the full network with synthetic weights, segment by
// segment and end to end, then runs the probes. The report comes line by line, so that a crash leaves
// what was found until then. It names no file and no user. True if everything passed.
bool selftest(Device& device, Device& reference, const std::function<void(const std::string&)>& print);

}  // namespace relume
