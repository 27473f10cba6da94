#pragma once

#include <string>

#include "plan/device.hpp"

namespace relume {

// This machine's processor and memory, as the device of a back end that runs on them.
DeviceInfo describe_processor(std::string id, std::string architecture);

}  // namespace relume
