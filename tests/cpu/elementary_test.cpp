#include "numerics/elementary.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <numbers>

#include "numerics/half.hpp"

namespace relume::test {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr double tolerance = 0x1p-22;

template <class Check>
void sweep(float from, float to, Check check) {
  constexpr int steps = 100'003;
  for (int step = 0; step <= steps && !testing::Test::HasFailure(); ++step) {
    check(std::lerp(from, to, static_cast<float>(step) / steps));
  }
}

TEST(Elementary, Exp2IsCloseAndKeepsItsLimits) {
  sweep(-126, 127,
        [](float x) { EXPECT_NEAR(elementary::exp2(x) / std::exp2(double{x}), 1, tolerance) << x; });
  EXPECT_EQ(elementary::exp2(0), 1);
  EXPECT_EQ(elementary::exp2(-infinity), 0);
  EXPECT_EQ(elementary::exp2(1000), infinity);
  EXPECT_TRUE(std::isnan(elementary::exp2(NAN)));
}

TEST(Elementary, Log2IsCloseAndKeepsItsLimits) {
  const auto check = [](float x) {
    const double exact = std::log2(double{x});
    EXPECT_NEAR(elementary::log2(x), exact, tolerance * std::abs(exact)) << x;
  };
  sweep(0.5F, 2, check);
  sweep(-126, 127, [&](float octaves) { check(std::exp2(octaves)); });
  EXPECT_EQ(elementary::log2(0), -infinity);
  EXPECT_EQ(elementary::log2(infinity), infinity);
  EXPECT_TRUE(std::isnan(elementary::log2(-1)));
  EXPECT_TRUE(std::isnan(elementary::log2(NAN)));
}

TEST(Elementary, SinesAreClose) {
  sweep(-2, 2, [](float turns) {
    EXPECT_NEAR(elementary::sin_turns(turns), std::sin(2 * std::numbers::pi * turns), tolerance) << turns;
    EXPECT_NEAR(elementary::cos_turns(turns), std::cos(2 * std::numbers::pi * turns), tolerance) << turns;
  });
}

TEST(Elementary, RoundsToHalfOnBothSidesOfEveryTie) {
  for (std::uint64_t tie = 0; tie < std::uint64_t{1} << 32; tie += 1 << 12) {
    for (const std::uint32_t bits : {tie - 1, tie, tie + 1}) {
      const auto value = bits_as<float>(bits);
      if (std::isnan(value)) continue;
      ASSERT_EQ(bits_as<std::uint32_t>(elementary::round_to_half(value)),
                bits_as<std::uint32_t>(to_float(to_half(value))))
          << value;
    }
  }
}

}  // namespace
}  // namespace relume::test
