#pragma once

// This folder is compiled once for each instruction set, with no -m flags: only what stands between
// RELUME_SIMD_BEGIN and RELUME_SIMD_END may use the set, and all that has a namespace of its own. So the
// linker can never pick an AVX copy of an inline function that other code shares.

#define HWY_COMPILE_ONLY_STATIC
#define HWY_DISABLE_PCLMUL_AES
#include <hwy/highway.h>

#if defined(RELUME_SIMD_BF16)
#define RELUME_SIMD_BEGIN HWY_PUSH_ATTRIBUTES(HWY_TARGET_STR ",avx512bf16")
#elif defined(HWY_TARGET_STR)
#define RELUME_SIMD_BEGIN HWY_PUSH_ATTRIBUTES(HWY_TARGET_STR)
#endif

#if defined(RELUME_SIMD_BEGIN)
#define RELUME_SIMD_END HWY_POP_ATTRIBUTES
#else
#define RELUME_SIMD_BEGIN
#define RELUME_SIMD_END
#endif

#define RELUME_SIMD_NAMESPACE HWY_CONCAT(simd_, RELUME_SIMD_KERNELS)
