#pragma once

#include <cstddef>
#include <cstdint>

// The AMX instructions. GCC 12's intrinsics do not tell the compiler what memory they read.
namespace relume::cpu {

// Each of the eight registers is a square of 16 rows of 16 words.
inline constexpr int amx_side = 16;

struct alignas(64) AmxShapes {
  std::uint8_t palette = 1;
  std::uint8_t reserved[15]{};
  std::uint16_t row_bytes[16]{64, 64, 64, 64, 64, 64, 64, 64};
  std::uint8_t rows[16]{16, 16, 16, 16, 16, 16, 16, 16};
};

struct AmxInstructions {
  static void configure(const AmxShapes& shapes) { asm volatile("ldtilecfg %0" : : "m"(shapes)); }
  static void release() { asm volatile("tilerelease"); }

  template <int to>
  static void zero() {
    asm volatile("tilezero %%tmm%c0" : : "i"(to));
  }
  template <int to>
  static void load(const void* rows, std::size_t stride) {
    asm volatile("tileloadd (%0,%1,1), %%tmm%c2" : : "r"(rows), "r"(stride), "i"(to) : "memory");
  }
  template <int from>
  static void store(void* rows, std::size_t stride) {
    asm volatile("tilestored %%tmm%c2, (%0,%1,1)" : : "r"(rows), "r"(stride), "i"(from) : "memory");
  }
  // sums[m][n] += left[m][k] . right[k][n], where a word of an operand is a pair of bfloat16.
  template <int sums, int left, int right>
  static void add_products() {
    asm volatile("tdpbf16ps %%tmm%c2, %%tmm%c1, %%tmm%c0" : : "i"(sums), "i"(left), "i"(right));
  }
};

}  // namespace relume::cpu
