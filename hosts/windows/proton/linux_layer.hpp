// The proxy's side of common/layer_word.hpp. On Windows, and without the layer, both do nothing.
#pragma once

#include "base/vulkan.hpp"

namespace relume::proton {

// Null on Windows.
PFN_vkGetInstanceProcAddr wines_vulkan();

bool layer_lends_features();
void keep_layer_off_this_frame();

}  // namespace relume::proton
