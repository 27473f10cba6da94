#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "numerics/e4m3.hpp"
#include "numerics/half.hpp"

namespace relume {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

struct HalfFormat {
  using Stored = Half;
  static constexpr unsigned sign = 0x8000;
  static constexpr unsigned largest = 0x7BFF;
  static constexpr int fraction_bits = 10;
  static constexpr int bias = 15;
  static unsigned round(float value) { return to_half(value).bits; }
};

struct E4m3Format {
  using Stored = E4m3;
  static constexpr unsigned sign = 0x80;
  static constexpr unsigned largest = 0x7E;
  static constexpr int fraction_bits = 3;
  static constexpr int bias = 7;
  static unsigned round(float value) { return to_e4m3(value).bits; }
};

template <class Format>
class Formats : public testing::Test {
 protected:
  static float by_definition(unsigned code) {
    const int exponent = static_cast<int>(code >> Format::fraction_bits);
    const unsigned one = 1U << Format::fraction_bits;
    return std::ldexp(static_cast<float>(code % one + (exponent > 0 ? one : 0)),
                      std::max(exponent, 1) - Format::bias - Format::fraction_bits);
  }

  static float widened(unsigned code) {
    using Stored = typename Format::Stored;
    return to_float(Stored{static_cast<decltype(Stored::bits)>(code)});
  }

  static bool rounds_to(float value, unsigned code) {
    return Format::round(value) == code && Format::round(-value) == (code | Format::sign);
  }
};

using BothFormats = testing::Types<HalfFormat, E4m3Format>;
TYPED_TEST_SUITE(Formats, BothFormats);

TYPED_TEST(Formats, EveryFiniteCodeHasItsValueAndComesBack) {
  for (unsigned code = 0; code <= TypeParam::largest; ++code) {
    const float value = this->by_definition(code);
    ASSERT_EQ(bits_as<std::uint32_t>(this->widened(code)), bits_as<std::uint32_t>(value)) << code;
    ASSERT_EQ(bits_as<std::uint32_t>(this->widened(code | TypeParam::sign)), bits_as<std::uint32_t>(-value));
    ASSERT_TRUE(this->rounds_to(value, code)) << code;
  }
}

TYPED_TEST(Formats, EveryTieGoesToTheEvenCodeAndItsNeighboursToTheNearest) {
  for (unsigned code = 0; code < TypeParam::largest; ++code) {
    const float tie = (this->by_definition(code) + this->by_definition(code + 1)) / 2;
    ASSERT_TRUE(this->rounds_to(std::nextafter(tie, 0.0F), code)) << tie;
    ASSERT_TRUE(this->rounds_to(tie, code + code % 2)) << tie;
    ASSERT_TRUE(this->rounds_to(std::nextafter(tie, infinity), code + 1)) << tie;
  }
}

TYPED_TEST(Formats, UnderflowKeepsTheSign) {
  EXPECT_TRUE(this->rounds_to(std::numeric_limits<float>::denorm_min(), 0));
  EXPECT_TRUE(this->rounds_to(1e-20F, 0));
}

TEST(Half, OverflowsToInfinity) {
  EXPECT_EQ(to_half(std::nextafter(65520.0F, 0.0F)).bits, 0x7BFF);
  for (const float value : {65520.0F, 65536.0F, 3e38F, infinity}) {
    EXPECT_EQ(to_half(value).bits, 0x7C00) << value;
    EXPECT_EQ(to_half(-value).bits, 0xFC00) << value;
  }
  EXPECT_EQ(to_float(Half{0x7C00}), infinity);
  EXPECT_EQ(to_float(Half{0xFC00}), -infinity);
}

TEST(Half, NanStaysNan) {
  for (std::uint16_t bits = 0x7C01; bits < 0x8000; ++bits)
    ASSERT_TRUE(std::isnan(to_float(Half{bits}))) << bits;
  for (const std::uint32_t bits : {0x7F800001U, 0x7FC00000U, 0xFFFFFFFFU}) {
    EXPECT_TRUE(std::isnan(to_float(to_half(bits_as<float>(bits))))) << bits;
  }
}

TEST(E4m3, Saturates) {
  for (const float value : {448.0F, 464.0F, 465.0F, 480.0F, 3e38F, infinity}) {
    EXPECT_EQ(to_e4m3(value).bits, 0x7E) << value;
    EXPECT_EQ(to_e4m3(-value).bits, 0xFE) << value;
  }
}

TEST(E4m3, NanIsZeroBothWays) {
  for (const std::uint32_t bits : {0x7F800001U, 0x7FC00000U, 0xFFFFFFFFU}) {
    EXPECT_EQ(to_e4m3(bits_as<float>(bits)).bits, 0) << bits;
  }
  EXPECT_EQ(to_float(E4m3{0x7F}), 0);
  EXPECT_EQ(to_float(E4m3{0xFF}), 0);
}

}  // namespace
}  // namespace relume
