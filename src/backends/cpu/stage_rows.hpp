#pragma once

#include "backends/host/host_device.hpp"

namespace relume::cpu {

// Null if this processor has no better code for that stage than the stage's own.
RunRow find_faster_row(std::string_view kernel);

}  // namespace relume::cpu
