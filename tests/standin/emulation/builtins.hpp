#pragma once

#include <cstdint>

#include "standin/emulation/wmma.hpp"

// Clang's AMD builtins as plain functions, for other targets. Include it after a definition of the lane
// primitives: fibers on the CPU, or warp shuffles on an NVIDIA GPU.
namespace relume::emulation {

template <class Element, int count>
using Vector = Element __attribute__((ext_vector_type(count)));

template <Wmma wmma, class Operand>
RELUME_PORTABLE Vector<float, 8> multiply_vectors(Operand a, Operand b, Vector<float, 8> c) {
  struct Registers {
    std::uint32_t words[operand_registers(wmma)];
  };
  struct Sums {
    float values[sums_in_a_lane];
  };
  auto sums = bits_as<Sums>(c);
  multiply<wmma>(bits_as<Registers>(a).words, bits_as<Registers>(b).words, sums.values);
  return bits_as<Vector<float, 8>>(sums);
}

RELUME_PORTABLE int lane_index() { return static_cast<int>(thread_index() % wave_size); }

// Out of line, or the unrolled kernels take minutes to compile.
#if defined(__CUDA__)
#define RELUME_EMULATED __attribute__((device, noinline)) inline
#else
#define RELUME_EMULATED __attribute__((noinline)) inline
#endif

RELUME_EMULATED std::uint32_t to_fp8_pair(float low, float high) {
  const bool saturating = conversions_saturate();
  return to_fp8(low, saturating) | to_fp8(high, saturating) << 8;
}
RELUME_EMULATED Vector<float, 2> from_fp8_pair(std::uint32_t pair) {
  return {from_fp8(pair & 0xFFU), from_fp8(pair >> 8 & 0xFFU)};
}

RELUME_EMULATED Vector<_Float16, 2> to_halves_toward_zero(float low, float high) {
  const auto convert = [](float value) {
    const auto nearest = static_cast<_Float16>(value);
    const bool went_outward = __builtin_fabsf(nearest) > __builtin_fabsf(value);
    return bits_as<_Float16>(static_cast<std::uint16_t>(bits_as<std::uint16_t>(nearest) - went_outward));
  };
  return {convert(low), convert(high)};
}

}  // namespace relume::emulation

#define RELUME_VECTOR(Element, count) relume::emulation::Vector<Element, count>

RELUME_PORTABLE unsigned __builtin_amdgcn_workitem_id_x() { return relume::emulation::thread_index(); }
RELUME_PORTABLE unsigned __builtin_amdgcn_workgroup_id_x() { return relume::emulation::group_x(); }
RELUME_PORTABLE unsigned __builtin_amdgcn_workgroup_id_y() { return relume::emulation::group_y(); }

#if defined(RELUME_FAMILY_RDNA3)

RELUME_PORTABLE auto __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(RELUME_VECTOR(_Float16, 16) a,
                                                                RELUME_VECTOR(_Float16, 16) b,
                                                                RELUME_VECTOR(float, 8) c) {
  return relume::emulation::multiply_vectors<relume::emulation::Wmma::gfx11_f16>(a, b, c);
}

#else

RELUME_PORTABLE auto __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(RELUME_VECTOR(_Float16, 8) a,
                                                                      RELUME_VECTOR(_Float16, 8) b,
                                                                      RELUME_VECTOR(float, 8) c) {
  return relume::emulation::multiply_vectors<relume::emulation::Wmma::gfx12_f16>(a, b, c);
}

RELUME_PORTABLE auto __builtin_amdgcn_wmma_f32_16x16x16_fp8_fp8_w32_gfx12(RELUME_VECTOR(int, 2) a,
                                                                          RELUME_VECTOR(int, 2) b,
                                                                          RELUME_VECTOR(float, 8) c) {
  return relume::emulation::multiply_vectors<relume::emulation::Wmma::gfx12_fp8>(a, b, c);
}

RELUME_PORTABLE int __builtin_amdgcn_cvt_pk_fp8_f32(float low, float high, int old, bool upper) {
  const std::uint32_t pair = relume::emulation::to_fp8_pair(low, high);
  return static_cast<int>(upper ? (old & 0xFFFFU) | pair << 16 : (old & 0xFFFF0000U) | pair);
}

// Only the bit FP16_OVFL of MODE, and only its effect on FP8.
RELUME_PORTABLE void __builtin_amdgcn_s_setreg(int field, unsigned value) {
  if (field != 0x5C1) __builtin_trap();
  relume::emulation::conversions_saturate() = value != 0;
}

RELUME_PORTABLE auto __builtin_amdgcn_cvt_pk_f32_fp8(int word, bool upper) {
  return relume::emulation::from_fp8_pair(static_cast<std::uint32_t>(word) >> (upper ? 16 : 0));
}

#endif

RELUME_PORTABLE auto __builtin_amdgcn_cvt_pkrtz(float low, float high) {
  return relume::emulation::to_halves_toward_zero(low, high);
}

// With a NaN among them, the least of the others.
RELUME_PORTABLE float __builtin_amdgcn_fmed3f(float a, float b, float c) {
  if (__builtin_isnan(a) || __builtin_isnan(b) || __builtin_isnan(c)) {
    return __builtin_fminf(__builtin_fminf(a, b), c);
  }
  const float low = b < c ? b : c;
  const float high = b < c ? c : b;
  return a < low ? low : a > high ? high : a;
}

RELUME_PORTABLE float __builtin_amdgcn_fdot2(RELUME_VECTOR(_Float16, 2) a, RELUME_VECTOR(_Float16, 2) b,
                                             float c, bool clamp) {
  if (clamp) __builtin_trap();
  return static_cast<float>(a.x) * static_cast<float>(b.x) +
         static_cast<float>(a.y) * static_cast<float>(b.y) + c;
}

RELUME_PORTABLE float __builtin_amdgcn_rcpf(float value) { return 1 / value; }
RELUME_PORTABLE float __builtin_amdgcn_rsqf(float value) { return 1 / __builtin_sqrtf(value); }

// Each byte of the selector picks a byte of high:low, or with 12 a zero.
RELUME_PORTABLE std::uint32_t __builtin_amdgcn_perm(std::uint32_t high, std::uint32_t low,
                                                    std::uint32_t selector) {
  const std::uint64_t both = std::uint64_t{high} << 32 | low;
  std::uint32_t result = 0;
  for (int shift = 0; shift < 32; shift += 8) {
    const std::uint32_t pick = selector >> shift & 0xFFU;
    if (pick < 8) result |= static_cast<std::uint32_t>(both >> 8 * pick & 0xFFU) << shift;
    if (pick >= 8 && pick != 12) __builtin_trap();
  }
  return result;
}

// Each lane reads the lane of the other half that its four bits of the selector name.
RELUME_PORTABLE std::uint32_t __builtin_amdgcn_permlanex16(std::uint32_t /*old*/, std::uint32_t value,
                                                           std::uint32_t low_selector,
                                                           std::uint32_t high_selector, bool, bool) {
  const int lane = relume::emulation::lane_index();
  const int pick = static_cast<int>((lane % 16 < 8 ? low_selector : high_selector) >> lane % 8 * 4 & 15U);
  return relume::emulation::read_lane(value, (~lane & 16) + pick);
}

// The address counts bytes, with a word for each lane.
RELUME_PORTABLE int __builtin_amdgcn_ds_bpermute(int address, int value) {
  return relume::emulation::read_lane(value, address / 4 % relume::emulation::wave_size);
}

// Only row_xmask, on all rows and banks.
RELUME_PORTABLE int __builtin_amdgcn_update_dpp(int /*old*/, int value, int control, int rows, int banks,
                                                bool) {
  if ((control & ~15) != 0x160 || rows != 15 || banks != 15) __builtin_trap();
  return relume::emulation::read_lane(value, relume::emulation::lane_index() ^ (control & 15));
}

RELUME_PORTABLE int __builtin_amdgcn_readfirstlane(int value) {
  return relume::emulation::read_lane(value, 0);
}

// The lanes of a real wave move together, so that after a fence each sees what the others stored.
RELUME_PORTABLE void __builtin_amdgcn_fence(int order, const char* /*scope*/, const char* /*space*/ = "") {
  if (order != __ATOMIC_ACQUIRE) relume::emulation::synchronize_wave();
}

RELUME_PORTABLE void __builtin_amdgcn_s_barrier() { relume::emulation::synchronize_group(); }
RELUME_PORTABLE void __builtin_amdgcn_sched_barrier(int /*what_may_cross*/) {}
RELUME_PORTABLE void __builtin_amdgcn_s_sleep(int /*cycles_by_64*/) { relume::emulation::pause(); }

// Other targets have this one too, but it reads no clock there.
#define __builtin_readsteadycounter relume::emulation::ticks

#undef RELUME_VECTOR
