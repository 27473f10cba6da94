#pragma once

#include "base/portable.hpp"

// What the frame stages take from CUDA's headers, which this compiler goes without.
RELUME_PORTABLE float __sinf(float value) { return __nvvm_sin_approx_f(value); }
RELUME_PORTABLE float __cosf(float value) { return __nvvm_cos_approx_f(value); }
RELUME_PORTABLE float __saturatef(float value) { return __nvvm_saturate_f(value); }
RELUME_PORTABLE float floorf(float value) { return __builtin_floorf(value); }
RELUME_PORTABLE float fabsf(float value) { return __builtin_fabsf(value); }
RELUME_PORTABLE float fmaxf(float left, float right) { return __builtin_fmaxf(left, right); }
RELUME_PORTABLE float fminf(float left, float right) { return __builtin_fminf(left, right); }
