#pragma once

#include <string>
#include <vector>

#include "model/formats/stored.hpp"
#include "plan/device.hpp"

// What `relume devices` and `relume model info` print.
namespace relume {

enum class Style { text, json };

std::string describe(const DeviceInfo& device);  // one line, without the id and without a line end
std::string report_devices(const std::vector<DeviceInfo>& devices, Style style);

std::string report_model(const std::filesystem::path& path, NetworkChoice choice, Style style);

}  // namespace relume
