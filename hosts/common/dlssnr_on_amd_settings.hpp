// The settings of DLSS-NR-on-AMD, whose users keep their dlssnr_on_amd.ini.
#pragma once

#include <string>
#include <string_view>

#include "common/settings.hpp"

namespace relume::hosts {

// Where that tool's defaults differ from ours.
void assign_dlssnr_on_amd_defaults(Settings& settings);

// As assign(). Other programs keep keys of their own in this file, so an unknown one draws no complaint.
std::string assign_dlssnr_on_amd(Settings& settings, std::string_view name, std::string_view value);

}  // namespace relume::hosts
