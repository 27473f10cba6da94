#pragma once

#include "standin/emulation/builtins.hpp"

// On x86, clang takes these builtins one half at a time, and the multiply-add through a library call. Done
// in binary32 they are several times as fast, and differ only where rounding twice does.
namespace relume::emulation {

using Halves = Vector<_Float16, 2>;
using Floats = Vector<float, 2>;

inline Floats widen(Halves value) { return __builtin_convertvector(value, Floats); }
inline Halves narrow(Floats value) { return __builtin_convertvector(value, Halves); }

inline Halves packed_fma(Halves a, Halves b, Halves c) {
  return narrow(__builtin_elementwise_fma(widen(a), widen(b), widen(c)));
}
inline Halves packed_min(Halves a, Halves b) { return narrow(__builtin_elementwise_min(widen(a), widen(b))); }
inline Halves packed_max(Halves a, Halves b) { return narrow(__builtin_elementwise_max(widen(a), widen(b))); }

template <class Other>
Other packed_max(Other a, Other b) {
  return __builtin_elementwise_max(a, b);
}

}  // namespace relume::emulation

#define __builtin_elementwise_fma relume::emulation::packed_fma
#define __builtin_elementwise_min relume::emulation::packed_min
#define __builtin_elementwise_max relume::emulation::packed_max
