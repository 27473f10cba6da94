#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "numerics/e4m3.hpp"
#include "numerics/half.hpp"

namespace relume::reference {

// A half whose every operation rounds once, as IEEE binary16 does. It is held in a float, and nothing here
// branches, so that loops over it vectorise.
class ExactHalf {
 public:
  ExactHalf() = default;
  explicit ExactHalf(float value) : value_(rounded(value)) {}
  explicit ExactHalf(double value) : value_(static_cast<float>(rounded(value))) {}
  explicit ExactHalf(Half value) : value_(to_float(value)) {}
  explicit ExactHalf(E4m3 value) : value_(to_float(value)) {}

  friend float to_float(ExactHalf x) { return x.value_; }
  friend Half to_half(ExactHalf x) { return relume::to_half(x.value_); }
  friend E4m3 to_e4m3(ExactHalf x) { return relume::to_e4m3(x.value_); }

  // A float has bits enough that these lose nothing by rounding twice. A fused multiply-add needs a double.
  friend ExactHalf operator+(ExactHalf a, ExactHalf b) { return ExactHalf(a.value_ + b.value_); }
  friend ExactHalf operator-(ExactHalf a, ExactHalf b) { return ExactHalf(a.value_ - b.value_); }
  friend ExactHalf operator*(ExactHalf a, ExactHalf b) { return ExactHalf(a.value_ * b.value_); }
  friend ExactHalf reciprocal(ExactHalf x) { return ExactHalf(1 / x.value_); }
  friend ExactHalf reciprocal_root(ExactHalf x) { return ExactHalf(1 / std::sqrt(double{x.value_})); }
  friend ExactHalf fused_multiply_add(ExactHalf a, ExactHalf b, ExactHalf c) {
    return ExactHalf(double{a.value_} * b.value_ + c.value_);
  }

  // What numerics/nonlinear.hpp asks of a number. A NaN clamps to the lower bound.
  friend ExactHalf clamp(ExactHalf x, ExactHalf lowest, ExactHalf highest) {
    const float raised = x.value_ > lowest.value_ ? x.value_ : lowest.value_;
    return holding(raised < highest.value_ ? raised : highest.value_);
  }
  friend ExactHalf clamp_magnitude(ExactHalf x, ExactHalf limit) {
    return clamp(x, holding(-limit.value_), limit);
  }
  friend ExactHalf magnitude(ExactHalf x) { return holding(std::abs(x.value_)); }
  friend ExactHalf shift_fraction(ExactHalf x, int shift) {
    return ExactHalf(Half{static_cast<std::uint16_t>(static_cast<int>((x.value_ - 1) * 1024) << shift)});
  }

 private:
  static ExactHalf holding(float half) { return bits_as<ExactHalf>(half); }

  // Adds and takes away a number so large that its last place is the half's, so the hardware does the
  // rounding.
  template <class Real>
  static Real rounded(Real value) {
    using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
    constexpr Real infinity = std::numeric_limits<Real>::infinity();
    constexpr auto extra_places = static_cast<Real>(Bits{1} << (std::numeric_limits<Real>::digits - 11));
    const Real size = std::abs(value);
    const Real binade = bits_as<Real>(bits_as<Bits>(size) & bits_as<Bits>(infinity));
    const Real lever = (binade > Real{0x1p-14} ? binade : Real{0x1p-14}) * extra_places;
    return std::copysign(size >= 65520 ? infinity : size + lever - lever, value);
  }

  float value_ = 0;
};

}  // namespace relume::reference
