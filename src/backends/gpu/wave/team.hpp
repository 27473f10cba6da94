#pragma once

// Each of these gives Team, for_each_tile, follow_previous_kernel, multiply, and the conversions between
// sums, operands and bytes.
#if defined(RELUME_FAMILY_HOPPER)
#include "backends/gpu/wave/hopper.hpp"
#else
#include "backends/gpu/wave/direct.hpp"
#endif
