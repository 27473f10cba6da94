#pragma once

// Marks a function that is compiled for the host and for GPUs. A header that uses it may include only
// <cstddef>, <cstdint> and <type_traits>: Radeon kernels are built with no device library.
#if defined(__CUDACC__) || defined(__HIP__) || defined(__CUDA__)
#define RELUME_PORTABLE __attribute__((host)) __attribute__((device)) __attribute__((always_inline)) inline
#else
#define RELUME_PORTABLE inline
#endif

namespace relume {

template <class To, class From>
RELUME_PORTABLE constexpr To bits_as(const From& from) {
#if defined(__NVCC__)  // its code generator cannot bit-cast a struct
  static_assert(sizeof(To) == sizeof(From));
  To to{};
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
#else
  return __builtin_bit_cast(To, from);
#endif
}

template <class Integer>
RELUME_PORTABLE constexpr Integer divide_up(Integer value, Integer step) {
  return (value + step - 1) / step;
}

template <class Integer>
RELUME_PORTABLE constexpr Integer round_up(Integer value, Integer step) {
  return divide_up(value, step) * step;
}

}  // namespace relume
