#pragma once

#include <cstdint>

#include "base/portable.hpp"
#include "numerics/elementary.hpp"
#include "numerics/half.hpp"

// Elementary functions for the frame stages. On a GPU each is one or two instructions, good to about 2^-21,
// and may flush subnormals; on the host most are those of elementary.hpp.
namespace relume::math {

#if defined(__CUDA_ARCH__)

#define RELUME_APPROXIMATE(name, instruction)                              \
  RELUME_PORTABLE float name(float value) {                                \
    asm(instruction ".approx.ftz.f32 %0, %1;" : "=f"(value) : "f"(value)); \
    return value;                                                          \
  }
RELUME_APPROXIMATE(exp2, "ex2")
RELUME_APPROXIMATE(log2, "lg2")
RELUME_APPROXIMATE(sqrt, "sqrt")
RELUME_APPROXIMATE(reciprocal, "rcp")
#undef RELUME_APPROXIMATE
RELUME_PORTABLE float sin_turns(float turns) { return __sinf(6.28318531F * turns); }
RELUME_PORTABLE float cos_turns(float turns) { return __cosf(6.28318531F * turns); }
RELUME_PORTABLE float floor(float value) { return floorf(value); }
RELUME_PORTABLE float abs(float value) { return fabsf(value); }
RELUME_PORTABLE float at_least(float value, float bound) { return fmaxf(value, bound); }
RELUME_PORTABLE float at_most(float value, float bound) { return fminf(value, bound); }

#elif defined(__HIP_DEVICE_COMPILE__)

RELUME_PORTABLE float exp2(float value) { return __builtin_amdgcn_exp2f(value); }
RELUME_PORTABLE float log2(float value) { return __builtin_amdgcn_logf(value); }
RELUME_PORTABLE float sqrt(float value) { return __builtin_amdgcn_sqrtf(value); }
RELUME_PORTABLE float reciprocal(float value) { return __builtin_amdgcn_rcpf(value); }
RELUME_PORTABLE float sin_turns(float turns) { return __builtin_amdgcn_sinf(turns); }
RELUME_PORTABLE float cos_turns(float turns) { return __builtin_amdgcn_cosf(turns); }
RELUME_PORTABLE float floor(float value) { return __builtin_floorf(value); }
RELUME_PORTABLE float abs(float value) { return __builtin_fabsf(value); }
RELUME_PORTABLE float at_least(float value, float bound) { return __builtin_fmaxf(value, bound); }
RELUME_PORTABLE float at_most(float value, float bound) { return __builtin_fminf(value, bound); }

#else

using elementary::cos_turns, elementary::exp2, elementary::log2, elementary::sin_turns;
RELUME_PORTABLE float sqrt(float value) { return __builtin_sqrtf(value); }
RELUME_PORTABLE float reciprocal(float value) { return 1 / value; }
RELUME_PORTABLE float floor(float value) { return __builtin_floorf(value); }
RELUME_PORTABLE float abs(float value) { return __builtin_fabsf(value); }
// Here as on GPUs, NaN gives the bound.
RELUME_PORTABLE float at_least(float value, float bound) { return value > bound ? value : bound; }
RELUME_PORTABLE float at_most(float value, float bound) { return value < bound ? value : bound; }

#endif

RELUME_PORTABLE int at_least(int value, int bound) { return value > bound ? value : bound; }
RELUME_PORTABLE int at_most(int value, int bound) { return value < bound ? value : bound; }

// NaN gives `low`.
template <class Number>
RELUME_PORTABLE Number clamp(Number value, Number low, Number high) {
  return at_most(at_least(value, low), high);
}

RELUME_PORTABLE float saturate(float value) {
#if defined(__CUDA_ARCH__)
  return __saturatef(value);
#else
  return clamp(value, 0.0F, 1.0F);
#endif
}

// For base >= 0 and exponent > 0.
RELUME_PORTABLE float power(float base, float exponent) { return exp2(exponent * log2(base)); }
RELUME_PORTABLE float exp(float value) { return exp2(1.44269504F * value); }
RELUME_PORTABLE bool is_finite(float value) { return abs(value) <= 0x1.FFFFFEp127F; }

RELUME_PORTABLE float round_to_half(float value) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return to_float(to_half(value));
#else
  return elementary::round_to_half(value);
#endif
}

// A finite value stays finite.
RELUME_PORTABLE Half to_half_toward_zero(float value) {
#if defined(__CUDA_ARCH__)
  Half result;
  asm("cvt.rz.f16.f32 %0, %1;" : "=h"(result.bits) : "f"(value));
  return result;
#elif defined(__HIP_DEVICE_COMPILE__)
  return {static_cast<std::uint16_t>(bits_as<std::uint32_t>(__builtin_amdgcn_cvt_pkrtz(value, 0.0F)))};
#else
  Half nearest = to_half(value);
  if (abs(to_float(nearest)) > abs(value)) --nearest.bits;
  return nearest;
#endif
}

}  // namespace relume::math
