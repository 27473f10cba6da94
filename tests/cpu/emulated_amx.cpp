// The AMX kernels once more, with each AMX instruction replaced by what Intel's manual says that it does.
#include <array>
#include <cstdlib>
#include <cstring>
#include <optional>

#include "backends/cpu/simd/amx.hpp"
#include "base/portable.hpp"

namespace relume::cpu {

class EmulatedAmx {
 public:
  static void configure(const AmxShapes& shapes) {
    static_assert(sizeof shapes == 64);
    for (int index = 0; index < 16; ++index) {
      const bool exists = index < register_count;
      require(shapes.rows[index] == (exists ? amx_side : 0) &&
              shapes.row_bytes[index] == (exists ? row_bytes : 0));
    }
    require(shapes.palette == 1);
    registers_.emplace();
  }
  static void release() { registers_.reset(); }

  template <int to>
  static void zero() {
    square(to) = {};
  }
  template <int to>
  static void load(const void* rows, std::size_t stride) {
    for (int row = 0; row < amx_side; ++row) {
      std::memcpy(&square(to)[row], static_cast<const std::byte*>(rows) + row * stride, row_bytes);
    }
  }
  template <int from>
  static void store(void* rows, std::size_t stride) {
    for (int row = 0; row < amx_side; ++row) {
      std::memcpy(static_cast<std::byte*>(rows) + row * stride, &square(from)[row], row_bytes);
    }
  }
  template <int sums, int left, int right>
  static void add_products() {
    static_assert(sums != left && sums != right && left != right);
    multiply(square(sums), square(left), square(right));
  }

 private:
  using Square = std::array<std::array<std::uint32_t, amx_side>, amx_side>;
  static constexpr int register_count = 8;
  static constexpr int row_bytes = sizeof(Square) / amx_side;

  static void require(bool valid) {
    if (!valid) std::abort();  // as the processor would fault
  }
  static Square& square(int index) {
    require(registers_.has_value() && index < register_count);
    return (*registers_)[index];
  }

  [[gnu::noinline]] static void multiply(Square& sums, const Square& left, const Square& right) {
    const auto even = [](std::uint32_t pair) { return bits_as<float>(pair << 16); };
    const auto odd = [](std::uint32_t pair) { return bits_as<float>(pair & 0xFFFF0000); };
    for (int m = 0; m < amx_side; ++m) {
      for (int n = 0; n < amx_side; ++n) {
        float even_sum = 0;
        float odd_sum = 0;
        for (int k = 0; k < amx_side; ++k) {
          even_sum += even(left[m][k]) * even(right[k][n]);
          odd_sum += odd(left[m][k]) * odd(right[k][n]);
        }
        sums[m][n] = bits_as<std::uint32_t>(bits_as<float>(sums[m][n]) + (even_sum + odd_sum));
      }
    }
  }

  static inline thread_local std::optional<std::array<Square, register_count>> registers_;
};

}  // namespace relume::cpu

#define HWY_BASELINE_TARGETS HWY_AVX3
#define RELUME_SIMD_AMX EmulatedAmx
#define RELUME_SIMD_KERNELS emulated_amx_kernels
#include "backends/cpu/simd/kernels.cpp"  // NOLINT(bugprone-suspicious-include)
