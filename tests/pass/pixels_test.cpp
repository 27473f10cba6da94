// Single frames through the C API: features, formats and outputs.
#include <cmath>
#include <numbers>
#include <random>

#include "frame/stages.hpp"
#include "pass/rig.hpp"

namespace relume::test {
namespace {

using frame::Rgb;
using frame::Rgba;

constexpr Size size{37, 21};

Head brighten(int, int, const Lanes&) { return {0.25F, 0.25F, 0.25F, 0}; }  // by 1/16

class SingleFrame : public OnEachDevice {};
INSTANTIATE_ON_EACH_DEVICE(SingleFrame);

TEST_P(SingleFrame, NoiseIsWithinOneStepOfDoublePrecision) {
  Rig rig(GetParam());
  rig.frame.number = 12345;
  rig.run(Colours({301, 203}));
  for (int y = 0; y < rig.script->field.height; ++y) {
    for (int x = 0; x < rig.script->field.width; ++x) {
      const frame::Uniforms drawn = frame::uniforms(frame::noise_seed(x, y, 12345));
      const auto radius = [](double u) { return std::sqrt(-2 * std::log(u)); };
      const double turn = 2 * std::numbers::pi;
      const double exact[] = {radius(drawn.radius) * std::cos(turn * drawn.angle),
                              radius(drawn.radius) * std::sin(turn * drawn.angle),
                              radius(drawn.third_radius) * std::cos(turn * drawn.third_angle)};
      for (int lane = 0; lane < 3; ++lane) {
        const float actual = rig.script->lanes(x, y)[lane];
        const bool one_step =
            std::abs(to_half(actual).bits - to_half(static_cast<float>(exact[lane])).bits) <= 1;
        ASSERT_TRUE(one_step || std::abs(actual - exact[lane]) <= 1e-5) << x << ", " << y << ": " << actual;
      }
    }
  }
}

TEST_P(SingleFrame, FeaturesHoldTheMirroredPictureTwice) {
  Rig rig(GetParam());
  const Colours colour({37, 3}, texture);
  rig.run(colour);
  for (int y = 0; y < rig.script->field.height; ++y) {
    for (int x = 0; x < rig.script->field.width; ++x) {
      const Rgb p = 0.125F * (colour(x < 37 ? x : 72 - x, y < 3    ? y
                                                          : y == 3 ? 1
                                                                   : 0)
                                  .rgb -
                              frame::grey(0.5F));
      const Lanes lanes = rig.script->lanes(x, y);
      ASSERT_EQ(lanes,
                (Lanes{lanes[0], lanes[1], lanes[2], 1, p.r, p.g, p.b, p.r, p.g, p.b, 0, 1, 1, 1, 1, 0}));
    }
  }
}

TEST_P(SingleFrame, ControlsReachTheirLanes) {
  Rig rig(GetParam());
  using Controls = std::array<float, 5>;
  const auto controls = [&](int x = 0) {
    rig.run(Colours(size));
    const Lanes lanes = rig.script->lanes(x, 0);
    return Controls{lanes[10], lanes[11], lanes[12], lanes[13], lanes[14]};
  };
  rig.settings.style = 9;
  rig.settings.tone = 0.5F;
  rig.settings.structure = 1.5F;
  EXPECT_EQ(controls(), (Controls{2 / 128.0F, 0.5F, 1, 1.5F, 1.5F}));
  rig.settings.style = 0;
  rig.settings.skin = 0;
  EXPECT_EQ(controls(), (Controls{0, 0.5F, 1, 0, 1.5F}));
  rig.settings.tone_channels = 0;
  EXPECT_EQ(controls(), (Controls{0, 0, 0, 0, 1.5F}));
  rig.settings.tone_channels = 1;
  rig.settings.auto_mask = 0;
  EXPECT_EQ(controls(), (Controls{0, 0.5F, 1.5F, -1, -1}));

  rig.settings.auto_mask = 1;
  const Colours mask({2, 1}, [](int x, int) { return x == 0 ? Rgba{{1, 0.5F, 0.25F}} : grey(NAN); });
  rig.frame.mask = mask;
  EXPECT_EQ(controls(17), (Controls{0, 0.25F, 0.375F, -1, -1}));
  EXPECT_EQ(controls(19), (Controls{0, 0, 0, -1, -1}));
}

// Random bits hold NaN, infinities, subnormals and values out of range.
TEST_P(SingleFrame, IntensityZeroReturnsEveryFormatBitForBit) {
  Rig rig(GetParam());
  rig.script->head = brighten;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a test must repeat
  std::vector<std::uint32_t> pixels(size.area() * 4);
  for (relume_format format = RELUME_FORMAT_RGBA8; format <= RELUME_FORMAT_RGBA32F; ++format) {
    for (relume_encoding encoding = RELUME_ENCODING_DISPLAY; encoding <= RELUME_ENCODING_PQ; ++encoding) {
      SCOPED_TRACE(testing::Message() << "format " << format << ", encoding " << encoding);
      std::ranges::generate(pixels, std::ref(random));
      rig.frame.encoding = encoding;
      rig.frame.exposure = 1.7F;
      rig.frame.flags = RELUME_FRAME_STILL | (random() % 2 == 0 ? RELUME_FRAME_PREMULTIPLIED : 0);
      rig.settings.curve = static_cast<relume_curve>(random() % 4);
      rig.settings.style = static_cast<relume_style>(random() % 3);
      rig.settings.model_resolution = random() % 2 == 0 ? 1 : 0.6F;
      for (const float intensity : {1.0F, 0.0F}) {
        std::vector<std::uint32_t> result(pixels.size());
        rig.settings.intensity = intensity;
        rig.pass.configure(rig.settings);
        rig.frame.colour = relume_host_image(format, size.width, size.height, pixels.data());
        rig.frame.result = relume_host_image(format, size.width, size.height, result.data());
        rig.pass.run(rig.frame);
        EXPECT_EQ(std::memcmp(result.data(), pixels.data(), size.area() * relume_format_bytes(format)) == 0,
                  intensity == 0);
      }
    }
  }
}

TEST_P(SingleFrame, EveryFormatGivesTheSamePictureAndKeepsTheHistory) {
  Rig rig(GetParam());
  rig.script->head = brighten;
  rig.frame.flags = RELUME_FRAME_STILL;
  rig.frame.encoding = RELUME_ENCODING_LINEAR;
  rig.frame.exposure = 2;
  const Colours colour(size, texture);
  const Colours expected = rig.run(colour);
  ASSERT_LT(psnr(expected, colour), 20);

  for (relume_format format = RELUME_FORMAT_RGBA8; format < RELUME_FORMAT_RGBA32F; ++format) {
    const auto own = static_cast<frame::Format>(format);
    std::vector<frame::Texel> memory(size.area());
    const frame::Image image{reinterpret_cast<std::byte*>(memory.data()), own, frame::bytes_of(own),
                             size.width * sizeof(frame::Texel), size};
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x)
        image.store(x, y, frame::encode_colour(own, 0.5F * colour(x, y).rgb, {}));
    }
    rig.frame.exposure = 4;
    rig.frame.colour = relume_host_image(format, size.width, size.height, memory.data());
    rig.frame.colour.row_pitch = image.row_bytes;
    rig.frame.result = rig.frame.colour;
    EXPECT_NE(rig.pass.run(rig.frame).report.flags & RELUME_REPORT_HISTORY, 0);
    const Colours actual(size, [&](int x, int y) { return Rgba{2 * image.colour(x, y).rgb, 1}; });
    EXPECT_GT(psnr(actual, expected), 42) << "format " << format;
  }
}

TEST_P(SingleFrame, IntegerFormatsRoundTheExactResult) {
  Rig rig(GetParam());
  rig.script->head = brighten;
  Pixels<std::array<std::uint16_t, 4>, RELUME_FORMAT_RGBA16> deep({1, 1}, {1, 30001, 65000, 1234});
  rig.frame.colour = rig.frame.result = deep;
  rig.pass.run(rig.frame);
  EXPECT_EQ(deep(0, 0), (std::array<std::uint16_t, 4>{4097, 34097, 65535, 1234}));
  Pixels<std::array<std::uint8_t, 4>, RELUME_FORMAT_RGBA8> shallow({1, 1}, {0, 128, 250, 7});
  rig.frame.colour = rig.frame.result = shallow;
  rig.pass.run(rig.frame);
  EXPECT_EQ(shallow(0, 0), (std::array<std::uint8_t, 4>{16, 144, 255, 7}));
}

TEST_P(SingleFrame, PremultipliedColourIsDividedFirst) {
  Rig rig(GetParam());
  rig.script->head = brighten;
  rig.frame.flags = RELUME_FRAME_PREMULTIPLIED;
  const Colours result =
      rig.run(Colours({2, 1}, [](int x, int) { return Rgba{frame::grey(0.25F), x == 0 ? 0.5F : 0}; }));
  EXPECT_EQ(rig.script->lanes(0, 0)[5], 0);
  EXPECT_EQ(result(0, 0).rgb.g, 0.28125F);
  EXPECT_EQ(result(0, 0).a, 0.5F);
  EXPECT_EQ(result(1, 0).rgb.g, 0.25F);
}

TEST_P(SingleFrame, TheResidualAndItsExposureRebuildTheResult) {
  Rig rig(GetParam());
  rig.script->head = [](int, int, const Lanes&) { return Head{0.2F, -0.2F, 0, 0}; };
  Colours residual({1, 1});
  Depth exposure({1, 1});
  rig.frame.residual = residual;
  rig.frame.used_exposure = exposure;
  rig.frame.encoding = RELUME_ENCODING_SCRGB;
  rig.frame.exposure = 6;
  rig.frame.pre_exposure = 3;
  const Colours colour({1, 1}, Rgba{{0.09F, 0.09F, 0.09F}, 1});
  const Rgb result = rig.run(colour)(0, 0).rgb;
  EXPECT_EQ(exposure(0, 0), 2);
  EXPECT_NEAR(residual(0, 0).rgb.g, -0.05, 2e-5);
  EXPECT_NEAR(result.r, 0.119824, 2e-5);
  EXPECT_NEAR(result.g, 0.066431, 2e-5);
  EXPECT_NEAR(result.b, 0.09, 2e-5);

  Pixels<frame::Half4, RELUME_FORMAT_RGBA16F> halves({1, 1});
  rig.frame.residual = halves;
  rig.run(colour);
  EXPECT_EQ(halves(0, 0).rgb().g, math::round_to_half(residual(0, 0).rgb.g));
}

TEST_P(SingleFrame, PqIsEnhancedAsTheLightThatItCodes) {
  Rig rig(GetParam());
  rig.script->head = brighten;
  rig.frame.exposure = 1;
  rig.frame.encoding = RELUME_ENCODING_LINEAR;
  const float linear = rig.run(Colours({1, 1}, grey(2)))(0, 0).rgb.r;
  rig.frame.encoding = RELUME_ENCODING_PQ;
  EXPECT_NEAR(rig.run(Colours({1, 1}, grey(frame::pq::encode(2))))(0, 0).rgb.r, frame::pq::encode(linear),
              2e-4);
}

TEST_P(SingleFrame, ASmallerModelPictureKeepsTheFramesDetail) {
  Rig rig(GetParam());
  rig.script->head = [](int x, int, const Lanes&) { return Head{x / 64.0F, 0.25F, 0, 0}; };
  rig.settings.model_resolution = 0.5F;
  const Colours colour({32, 20}, texture);
  const Colours result = rig.run(colour);
  EXPECT_EQ(rig.report.model_width, 16);
  EXPECT_EQ(rig.report.model_height, 10);
  const float mean = (colour(6, 4).rgb.g + colour(7, 4).rgb.g + colour(6, 5).rgb.g + colour(7, 5).rgb.g) / 4;
  EXPECT_NEAR(rig.recalled(3, 2), mean, 5e-4);
  for (int x = 4; x < 28; ++x) {
    const Rgb change = result(x, 9).rgb - colour(x, 9).rgb;
    EXPECT_NEAR(change.r, ((x + 0.5) / 2 - 0.5) / 256, 1e-4);
    EXPECT_NEAR(change.g, 0.0625, 1e-4);
    EXPECT_EQ(change.b, 0);
  }
}

TEST_P(SingleFrame, AsyncArrivesAtTheOfflinePicture) {
  Rig lagging(GetParam(), RELUME_MODE_ASYNC, 1000), exact(GetParam());
  for (Rig* rig : {&lagging, &exact}) {
    rig->script->head = [](int, int, const Lanes& lanes) { return Head{lanes[0] / 8, lanes[8], 0.25F, 0}; };
    rig->settings.model_resolution = 0.5F;
    rig->frame.encoding = RELUME_ENCODING_LINEAR;
  }
  const Colours colour(size, texture);
  Colours shown = colour;
  while (shown == colour && !HasFailure()) shown = lagging.run(colour);
  EXPECT_EQ(lagging.report.residual_job, 1);
  EXPECT_TRUE(shown == exact.run(colour));
}

TEST_P(SingleFrame, ABadHeadShowsTheFrameAndIsLoggedOnce) {
  const LogLines log;
  Rig rig(GetParam());
  rig.frame.flags = RELUME_FRAME_STILL;
  rig.settings.style = RELUME_STYLE_NATURAL;
  const Colours colour(size, texture);
  for (const Head head : {Head{NAN, NAN, NAN, NAN}, Head{1, INFINITY, 1, 0}, Head{1, 1, 1, NAN}}) {
    rig.script->head = [head](int, int, const Lanes&) { return head; };
    EXPECT_TRUE(rig.run(colour) == colour);
    EXPECT_TRUE(rig.reported(RELUME_REPORT_NOT_FINITE));
    EXPECT_EQ(rig.recalled(5, 5), colour(5, 5).rgb.g);
  }
  EXPECT_EQ(log.count("NaN"), 1);
  rig.script->head = brighten;
  rig.run(colour);
  EXPECT_FALSE(rig.reported(RELUME_REPORT_NOT_FINITE));
}

}  // namespace
}  // namespace relume::test
