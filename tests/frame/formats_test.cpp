#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <random>

#include "frame/image.hpp"

namespace relume::frame {
namespace {

std::array<float, 4> channels(Format format, Texel texel) {
  const Rgba colour = decode_colour(format, texel);
  return {colour.rgb.r, colour.rgb.g, colour.rgb.b, colour.a};
}

TEST(Formats, PutEachChannelWhereDxgiDoes) {
  using Channels = std::array<float, 4>;
  EXPECT_EQ(channels(Format::rgba8, {0xFF0000FF}), (Channels{1, 0, 0, 1}));
  EXPECT_EQ(channels(Format::bgra8, {0x0000FFFF}), (Channels{0, 1, 1, 0}));
  EXPECT_EQ(channels(Format::rgb10a2, {0xC00003FF}), (Channels{1, 0, 0, 1}));
  EXPECT_EQ(channels(Format::bgr10a2, {0x000FFFFF}), (Channels{0, 1, 1, 0}));
  EXPECT_EQ(channels(Format::rgba16, {0xFFFF0000, 0xFFFF0000}), (Channels{0, 1, 0, 1}));
  EXPECT_EQ(channels(Format::rgba16f, {0x40003C00, 0x3800C200}), (Channels{1, 2, -3, 0.5F}));
  EXPECT_EQ(channels(Format::r11g11b10f, {0x3C0 | 0x420 << 11 | 0x1C0U << 22}), (Channels{1, 3, 0.5F, 1}));
  EXPECT_EQ(channels(Format::r9g9b9e5, {256 | 128 << 9 | 3 << 18 | 16U << 27}),
            (Channels{1, 0.5F, 3.0F / 256, 1}));
}

TEST(Formats, EncodeWhatTheyDecode) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a test must repeat
  for (const Format format : {Format::rgba8, Format::bgra8, Format::rgb10a2, Format::bgr10a2, Format::rgba16,
                              Format::r11g11b10f, Format::r9g9b9e5, Format::rgba16f}) {
    for (int trial = 0; trial < 20000; ++trial) {
      const Texel texel{static_cast<std::uint32_t>(random()), static_cast<std::uint32_t>(random())};
      const Rgba colour = decode_colour(format, texel);
      if (!is_finite(colour.rgb) || std::isnan(colour.a)) continue;
      ASSERT_EQ(channels(format, encode_colour(format, colour.rgb, texel)), channels(format, texel))
          << static_cast<int>(format);
    }
  }
}

TEST(Formats, RoundToNearestAndStayFinite) {
  const auto through = [](Format format, Rgb colour) {
    return channels(format, encode_colour(format, colour, {}));
  };
  using Channels = std::array<float, 4>;
  EXPECT_EQ(through(Format::r11g11b10f, {1.007F, 1.009F, 1.99F}), (Channels{1, 1.015625F, 2, 1}));
  EXPECT_EQ(through(Format::r11g11b10f, {-1, 1e9F, 1e9F}), (Channels{0, 65024, 64512, 1}));
  EXPECT_EQ(through(Format::r9g9b9e5, {1.999F, 0.503F, -1}), (Channels{2, 0.5F, 0, 1}));
  EXPECT_EQ(through(Format::r9g9b9e5, {1e9F, 0, 0}), (Channels{65408, 0, 0, 1}));
  EXPECT_EQ(through(Format::rgba16f, {1e9F, -1e9F, 1.0006F}), (Channels{65504, -65504, 1.0009765625F, 0}));
}

TEST(Formats, DepthEndsAtExactlyOne) {
  EXPECT_EQ((Image{.format = Format::r24x8}.decode_scalar(0x5AFFFFFF)), 1);
  EXPECT_EQ((Image{.format = Format::r24x8}.decode_scalar(0xFF000000)), 0);
  EXPECT_EQ((Image{.format = Format::r16}.decode_scalar(0xFFFF)), 1);
}

TEST(HalfTowardZero, NeverGrows) {
  EXPECT_EQ(math::to_half_toward_zero(1.0009F).bits, 0x3C00);
  EXPECT_EQ(math::to_half_toward_zero(-1.0009F).bits, 0xBC00);
  EXPECT_EQ(math::to_half_toward_zero(0x1.Fp-25F).bits, 0);
  EXPECT_EQ(math::to_half_toward_zero(1e9F).bits, 0x7BFF);
}

}  // namespace
}  // namespace relume::frame
