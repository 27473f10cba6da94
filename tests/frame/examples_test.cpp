// Worked examples, computed in double precision from the formulas of docs/frame.md.
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <vector>

#include "frame/stages.hpp"

namespace relume::frame {
namespace {

void expect_near(Rgb actual, Rgb expected, float tolerance) {
  EXPECT_NEAR(actual.r, expected.r, tolerance);
  EXPECT_NEAR(actual.g, expected.g, tolerance);
  EXPECT_NEAR(actual.b, expected.b, tolerance);
}

Texel float_texel(Rgb colour) { return encode_colour(Format::rgba32f, colour, {}); }

Source linear_source(Texel& texel, Curve curve, float colour_strength = 1) {
  return {{reinterpret_cast<std::byte*>(&texel), Format::rgba32f, 16, 16, {1, 1}},
          Encoding::linear,
          curve,
          false,
          colour_strength};
}

Rgb applied(Curve curve, Rgb colour, Rgb residual, float exposure, float colour_strength = 1) {
  Texel texel = float_texel(colour);
  const Source source = linear_source(texel, curve, colour_strength);
  return decode_colour(Format::rgba32f, source.apply(source.read(0, 0, exposure), residual, exposure)).rgb;
}

TEST(Noise, MatchesTheWorkedExamples) {
  struct Example {
    std::uint32_t x, y, frame, seed;
    std::array<std::uint32_t, 4> integers;
    Rgb lanes;
    std::array<int, 3> halves;
  };
  const Example examples[] = {
      {0,
       0,
       0,
       0x0A913FF8,
       {9653346, 4756067, 11369803, 12969588},
       {-0.219569F, 1.028214F, 0.127295F},
       {0xB307, 0x3C1D, 0x3013}},
      {1,
       0,
       0,
       0x54E7D19F,
       {2530865, 3960466, 14726869, 14427493},
       {0.170111F, 1.937520F, 0.325324F},
       {0x3172, 0x3FC0, 0x3535}},
      {0,
       1,
       0,
       0x6A3C5CC4,
       {1254652, 4635569, 10440990, 12905293},
       {-0.374637F, 2.246325F, 0.117303F},
       {0xB5FF, 0x407E, 0x2F82}},
      {0,
       0,
       1,
       0xD9C39F9E,
       {8098557, 11021557, 13874273, 8117985},
       {-0.666201F, -1.006404F, -0.613255F},
       {0xB954, 0xBC07, 0xB8E8}},
      {1919,
       1087,
       12345,
       0xB8B15820,
       {5627699, 9645850, 8262598, 9384946},
       {-1.317219F, -0.670505F, -1.108297F},
       {0xBD45, 0xB95D, 0xBC6F}},
  };
  for (const Example& example : examples) {
    const std::uint32_t seed = noise_seed(example.x, example.y, example.frame);
    EXPECT_EQ(seed, example.seed);
    const Uniforms drawn = uniforms(seed);
    EXPECT_EQ(drawn.radius * 0x1p24F, example.integers[0]);
    EXPECT_EQ(drawn.angle * 0x1p24F, example.integers[1]);
    EXPECT_EQ(drawn.third_radius * 0x1p24F, example.integers[2]);
    EXPECT_EQ(drawn.third_angle * 0x1p24F, example.integers[3]);
    const Rgb lanes = noise(example.x, example.y, example.frame);
    expect_near(lanes, example.lanes, 1e-5F);
    EXPECT_NEAR(to_half(lanes.r).bits, example.halves[0], 1);
    EXPECT_NEAR(to_half(lanes.g).bits, example.halves[1], 1);
    EXPECT_NEAR(to_half(lanes.b).bits, example.halves[2], 1);
  }
}

TEST(Proxy, MatchesTheWorkedExamples) {
  struct Example {
    float light, shoulder;
    int shoulder_lane;
    float reinhard;
    int reinhard_lane;
  };
  for (const Example& example :
       {Example{0.002F, 0.025840F, 0xAB96, 0.025788F, 0xAB96},
        Example{0.18F, 0.461356F, 0x9CF0, 0.426946F, 0xA0AC},
        Example{1, 0.973571F, 0x2B94, 0.735357F, 0x2788}, Example{16, 1, 0x2C00, 0.973684F, 0x2B94}}) {
    EXPECT_NEAR(encode_srgb(shoulder(example.light)), example.shoulder, 1e-6);
    EXPECT_EQ(to_half(centre(tone_map(Curve::shoulder, grey(example.light)).g)).bits, example.shoulder_lane);
    const float proxy = tone_map(Curve::reinhard, grey(example.light)).g;
    EXPECT_NEAR(proxy, example.reinhard, 1e-6);
    EXPECT_EQ(to_half(centre(proxy)).bits, example.reinhard_lane);
  }
}

TEST(Proxy, OfEightBitCodes) {
  const auto lane = [](std::uint32_t code) { return to_half(centre(codec::from_unorm<8>(code))).bits; };
  EXPECT_EQ((std::array{lane(0), lane(1), lane(128), lane(255)}),
            (std::array<std::uint16_t, 4>{0xAC00, 0xABF0, 0x0C00, 0x2C00}));
  for (std::uint32_t code = 0; code < 256; ++code) EXPECT_EQ(lane(code), to_half(centre(code / 255.0F)).bits);
}

TEST(Proxy, ShoulderMaxKeepsTheHueAndSrgbClips) {
  const Rgb kept = each<decode_srgb>(tone_map(Curve::shoulder_max, {2, 0.5F, 0.25F}));
  EXPECT_NEAR(kept.r / kept.g, 4, 0.01);
  EXPECT_NEAR(kept.g / kept.b, 2, 0.01);
  expect_near(tone_map(Curve::srgb, {2, 0.18F, 0}), {1, 0.461356F, 0}, 1e-6F);
}

TEST(Proxy, CountsWhatIsNoLightAsZero) {
  for (const float value : {NAN, -1.0F, 65505.0F, INFINITY}) {
    Texel texel = float_texel({value, 1, 1});
    expect_near(linear_source(texel, Curve::reinhard).read(0, 0, 1).proxy, {0, 0.735357F, 0.735357F}, 1e-6F);
  }
}

TEST(Mirror, DoesNotRepeatTheEdgeAndStopsAtZero) {
  EXPECT_EQ(mirror(1079, 1080), 1079);
  EXPECT_EQ(mirror(1080, 1080), 1078);
  EXPECT_EQ(mirror(1087, 1080), 1071);
  EXPECT_EQ(mirror(9, 3), 0);
}

TEST(Filter, MatchesTheWorkedExamples) {
  std::vector<Half4> pixels;
  for (int y = 0; y < 6; ++y) {
    for (int x = 0; x < 6; ++x) pixels.push_back(to_halves(grey((x * x + 3 * y) % 16 / 16.0F)));
  }
  const Map<Half4> map{pixels.data(), {6, 6}};
  expect_near(filter(map, {2.5F, 2.5F}), grey(0.625F), 0);
  expect_near(filter(map, {2.75F, 2.5F}), grey(0.71484375F), 0);
  expect_near(filter(map, {2.75F, 3}), grey(0.752285F), 1e-6F);
  expect_near(filter(map, {0.25F, 5.75F}), grey(1.024784F), 1e-6F);
}

TEST(Composition, MatchesTheWorkedExamples) {
  struct Example {
    float proxy, change, logit;
    Recalled history;
    float intensity;
    int stored;
    float shown;
    std::uint32_t code;
  };
  for (const Example& example : {Example{0.5F, 0.25F, 3, {}, 1, 0x3880, 0.5625F, 143},
                                 Example{0.5F, 0.25F, 0, {true, grey(0.25F)}, 1, 0x3726, 0.446915F, 114},
                                 Example{0.5F, 0.25F, 2, {true, grey(0.25F)}, 0.5F, 0x35BD, 0.429443F, 110},
                                 Example{0.875F, 1, -4, {true, grey(0.75F)}, 1, 0x3BF9, 0.996674F, 254}}) {
    const Composition compose{.blend_scale = 0.73974609375F, .intensity = example.intensity};
    const Composed composed =
        compose(grey(example.proxy), {grey(example.change), example.logit}, example.history);
    EXPECT_EQ(composed.history.rg & 0xFFFF, example.stored);
    EXPECT_NEAR(example.proxy + composed.residual.b, example.shown, 1e-6);
    EXPECT_EQ(codec::to_unorm<8>(example.proxy + composed.residual.g), example.code);
  }
}

TEST(Composition, KeepsStyleAndIntensityOutOfTheHistory) {
  const Rgb proxy{0.75F, 0.5F, 0.25F};
  const Composed plain = Composition{}(proxy, {grey(0.1F), 0}, {});
  const Composed styled = Composition{.intensity = 2, .grade = grade_of(1, 1)}(proxy, {grey(0.1F), 0}, {});
  expect_near(styled.history.rgb(), plain.history.rgb(), 0);
  EXPECT_GT(std::abs(styled.residual.r - plain.residual.r), 0.05);
}

TEST(Grade, MatchesTheWorkedExamples) {
  expect_near(grade_of(1, 1)({0.75F, 0.5F, 0.25F}), {0.657706F, 0.470410F, 0.278195F}, 1e-6F);
  expect_near(grade_of(2, 1)({0.75F, 0.5F, 0.25F}), {0.7125F, 0.5F, 0.2875F}, 1e-6F);
}

TEST(Apply, TonePathMatchesTheWorkedExamples) {
  expect_near(applied(Curve::reinhard, {0.09F, 0.09F, 0.5F}, {0.05F, -0.05F, 0.5F}, 2),
              {0.119824F, 0.066431F, 1.5F}, 1e-6F);
}

TEST(Apply, FadesTheEditTowardBlackAndWhite) {
  for (const auto& [top, share] : {std::pair{0.0F, 0.0F},
                                   {1.0F / 512, 0.5F},
                                   {1.0F / 256, 1.0F},
                                   {1.0F, 1.0F},
                                   {3.0F, 9.0F / 49},
                                   {15.0F, 0.0F},
                                   {6e4F, 0.0F}}) {
    EXPECT_NEAR(held_share(Curve::reinhard, {0, top, top / 2}), share, 1e-6) << top;
  }
  EXPECT_EQ(held_share(Curve::srgb, grey(100)), 1);
  expect_near(applied(Curve::reinhard, {100, 1, 0.1F}, {-0.02F, 0.02F, 0.02F}, 1), {100, 1, 0.1F}, 0);
  expect_near(applied(Curve::reinhard, {}, grey(0.02F), 1), {}, 0);
}

TEST(Apply, RatioPathMatchesTheWorkedExamples) {
  const Rgb colour{2, 0.5F, 0.25F}, residual{-0.05F, 0.02F, 0};
  expect_near(applied(Curve::shoulder, colour, residual, 1, 1), {1.21238F, 0.72319F, 0.34057F}, 1e-5F);
  expect_near(applied(Curve::shoulder, colour, residual, 1, 0), {1.99680F, 0.49920F, 0.24960F}, 1e-5F);
}

TEST(Apply, SrgbPathKeepsHighlights) {
  expect_near(applied(Curve::srgb, {8, 0.09F, 0.001F}, {-0.1F, 0.038644F, -0.5F}, 2),
              {8 - (1 - 0.787412F) / 2, 0.214041F / 2, 0}, 1e-5F);
}

TEST(Apply, LeavesChannelsOutsideTheGamutAlone) {
  const Rgb colour = applied(Curve::reinhard, {-0.25F, 0.09F, 1e6F}, grey(0.05F), 2);
  expect_near(colour, {-0.25F, 0.119824F, 1e6F}, 1e-6F);
}

TEST(Pq, PutsReferenceWhiteAtOne) {
  EXPECT_NEAR(pq::encode(1), 0.580689, 2e-5);
  EXPECT_NEAR(pq::decode(1), 10000.0 / 203, 0.01);
  for (std::uint32_t code = 0; code < 1024; ++code) {
    EXPECT_EQ(codec::to_unorm<10>(pq::encode(pq::decode(codec::from_unorm<10>(code)))), code);
  }
}

TEST(Meter, KnowsEachCurvesMiddleGrey) {
  for (const Curve curve : {Curve::reinhard, Curve::srgb, Curve::shoulder, Curve::shoulder_max}) {
    expect_near(tone_map(curve, grey(middle_grey(curve))), grey(0.5F), 1e-6F);
  }
}

TEST(Depth, BecomesDistance) {
  const DepthRange range = depth_range(100, 0.5F);
  EXPECT_NEAR(range.distance(1, DepthKind::inverted), 0.5, 1e-6);
  EXPECT_NEAR(range.distance(1, DepthKind::standard), 100, 1e-4);
  EXPECT_NEAR(range.distance(0.75F, DepthKind::standard), 50 / (0.5 + 0.25 * 99.5), 1e-5);
  EXPECT_EQ(range.distance(7, DepthKind::linear), 7);
  for (const float plane : {INFINITY, NAN, 0.0F, -1.0F}) {
    EXPECT_EQ(depth_range(0.1F, plane).distance(0.25F, DepthKind::inverted), 4);
    EXPECT_EQ(depth_range(plane, 0.1F).distance(0, DepthKind::inverted), 0x1p24F);
  }
}

}  // namespace
}  // namespace relume::frame
