// The meter, and what high dynamic range does to the edit.
#include <array>
#include <cmath>

#include "frame/curves.hpp"
#include "pass/rig.hpp"

namespace relume::test {
namespace {

using frame::Rgba;

constexpr Size size{40, 24};
constexpr double middle_grey = 0.272331;

// `subject` near the bottom right corner of a larger frame.
Colours surrounded(const Colours& subject, Size whole, Rgba surround, int margin) {
  const int left = whole.width - subject.size.width - margin,
            top = whole.height - subject.size.height - margin;
  return {whole, [&](int x, int y) {
            const bool inside =
                x >= left && x < whole.width - margin && y >= top && y < whole.height - margin;
            return inside ? subject(x - left, y - top) : surround;
          }};
}

class Exposure : public OnEachDevice {
 protected:
  static Rig linear_rig() {
    Rig rig(GetParam());
    rig.frame.encoding = RELUME_ENCODING_LINEAR;
    return rig;
  }
  const Colours dim{size, grey(0.01F)};
};
INSTANTIATE_ON_EACH_DEVICE(Exposure);

TEST_P(Exposure, MeteringTakesOverFromAnUnusableValue) {
  Rig rig = linear_rig();
  rig.frame.flags = RELUME_FRAME_RESET;
  const auto expect_metered = [&] {
    rig.run(dim);
    EXPECT_TRUE(rig.reported(RELUME_REPORT_METERED));
    EXPECT_NEAR(rig.report.exposure, middle_grey / 0.01, 0.1);
  };
  for (const float bad : {0.0F, 1e-40F, NAN, 1e5F}) {
    rig.frame.exposure = bad, rig.frame.pre_exposure = 1;
    expect_metered();
    rig.frame.exposure = 1, rig.frame.pre_exposure = bad;
    expect_metered();
    const Depth texel({1, 1}, bad);
    rig.frame.pre_exposure = 1, rig.frame.exposure_image = texel;
    expect_metered();
    rig.frame.exposure_image = {};
  }
  rig.frame.exposure = 1000, rig.frame.pre_exposure = 0.001F;
  expect_metered();
}

TEST_P(Exposure, ComesFromAnImageOfAnyFloatFormat) {
  Rig rig = linear_rig();
  rig.frame.pre_exposure = 2;
  const std::array<float, 4> floats{3, 9, 9, 9};
  const frame::Half4 halves = frame::to_halves({3, 9, 9});
  for (const relume_image& image : {relume_host_image(RELUME_FORMAT_R32F, 1, 1, &floats),
                                    relume_host_image(RELUME_FORMAT_RG32F, 1, 1, &floats),
                                    relume_host_image(RELUME_FORMAT_RGBA32F, 1, 1, &floats),
                                    relume_host_image(RELUME_FORMAT_R16F, 1, 1, &halves),
                                    relume_host_image(RELUME_FORMAT_RGBA16F, 1, 1, &halves)}) {
    rig.frame.exposure_image = image;
    rig.run(dim);
    EXPECT_EQ(rig.report.exposure, 1.5F);
    EXPECT_FALSE(rig.reported(RELUME_REPORT_METERED));
  }
}

TEST_P(Exposure, WaitsOutABlackFrameAndFollowsSmallChangesGently) {
  Rig rig = linear_rig();
  rig.run(Colours(size));
  EXPECT_EQ(rig.report.exposure, 1);
  rig.run(dim);
  const float settled = rig.report.exposure;
  EXPECT_NEAR(settled, middle_grey / 0.01, 0.1);
  EXPECT_NEAR(rig.report.encoded_mean, 0.5, 0.005);

  rig.run(Colours(size, grey(0.015F)));
  EXPECT_NEAR(rig.report.exposure, settled * std::pow(1.5, -0.4), 0.1);
  EXPECT_FALSE(rig.reported(RELUME_REPORT_RESET));
}

TEST_P(Exposure, FollowsALargeChangeAtOnceAndDropsTheHistory) {
  Rig rig = linear_rig();
  rig.frame.flags = RELUME_FRAME_STILL;
  rig.script->head = [](int, int, const Lanes&) { return Head{1, 1, 1, 0}; };
  rig.run(dim);
  rig.run(dim);
  EXPECT_TRUE(rig.reported(RELUME_REPORT_HISTORY));
  EXPECT_GT(rig.recalled(5, 5), 0.7);
  rig.run(Colours(size, grey(10)));
  EXPECT_NEAR(rig.report.exposure, middle_grey / 10, 1e-4);
  EXPECT_TRUE(rig.reported(RELUME_REPORT_RESET));
  EXPECT_NEAR(rig.recalled(5, 5), 0.5, 0.002);
}

TEST_P(Exposure, IsSampledFairlyFromALargeStripedFrame) {
  Rig rig = linear_rig();
  rig.settings.model_resolution = 0.25F;
  const Colours striped({512, 256},
                        [](int x, int y) { return grey((x % 2 == 0 ? 0.01F : 0.05F) * (y < 128 ? 1 : 4)); });
  for (int frame = 0; frame < 4; ++frame) {  // the first is read whole
    rig.run(striped);
    EXPECT_NEAR(rig.report.exposure * std::sqrt(0.01 * 0.2), middle_grey, 0.005);
  }
}

TEST_P(Exposure, IgnoresWhatSurroundsALitSubject) {
  Rig rig = linear_rig();
  rig.settings.model_resolution = 0.25F;
  rig.frame.flags = RELUME_FRAME_PREMULTIPLIED;
  const Colours subject({6, 6}, texture);
  rig.run(subject);
  const float alone = rig.report.exposure;
  for (const Rgba surround : {grey(0), grey(1e-6F), Rgba{}, Rgba{frame::grey(3), 0}}) {
    const Colours frame = surrounded(subject, {768, 384}, surround, 20);
    for (int time = 0; time < 2; ++time) {
      rig.run(frame);
      EXPECT_NEAR(rig.report.exposure, alone, 1e-3);
    }
  }
  rig.run(surrounded(subject, {20, 20}, grey(0.001F), 2));  // a night scene
  EXPECT_NEAR(rig.report.exposure, alone, 1e-3);
}

TEST_P(Exposure, IgnoresLamps) {
  Rig rig = linear_rig();
  rig.run(surrounded(Colours({16, 16}, grey(100)), {32, 32}, grey(0.18F), 8));
  EXPECT_NEAR(rig.report.exposure, middle_grey / 0.18, 0.01);
  // These few pixels alone would suit an exposure of 1.
  rig.run(surrounded(Colours({4, 4}, grey(0.3F)), size, grey(1e-4F), 8));
  EXPECT_NEAR(rig.report.exposure * 1e-4, middle_grey, 0.002);
}

class BuiltInModel : public testing::TestWithParam<relume_encoding> {
 protected:
  // Takes and gives linear light.
  static Colours enhance(Colours light) {
    const bool pq = GetParam() == RELUME_ENCODING_PQ;
    Session session(api::Device("cpu"), api::Model::load_default());
    session.frame.encoding = GetParam();
    session.frame.flags = RELUME_FRAME_PREMULTIPLIED;
    for (Rgba& pixel : light.values) pixel.rgb = pq ? frame::each<frame::pq::encode>(pixel.rgb) : pixel.rgb;
    light = session.run(light);
    for (Rgba& pixel : light.values) pixel.rgb = pq ? frame::each<frame::pq::decode>(pixel.rgb) : pixel.rgb;
    return light;
  }
};
INSTANTIATE_TEST_SUITE_P(, BuiltInModel, testing::Values(RELUME_ENCODING_LINEAR, RELUME_ENCODING_PQ));

TEST_P(BuiltInModel, GivesASubjectTheSameResultInAnySurround) {
  const Colours subject({64, 64}, [](int x, int y) {
    const float shade = 1 - static_cast<float>((x - 24) * (x - 24) + (y - 24) * (y - 24)) / 4000;
    return Rgba{shade * (x > y ? frame::Rgb{0.5F, 0.3F, 0.1F} : frame::Rgb{0.2F, 0.3F, 0.4F}), 1};
  });
  const auto inside = [](const Colours& frame, int from) {
    return Colours({40, 40}, [&](int x, int y) { return frame(from + 12 + x, from + 12 + y); });
  };
  const Colours alone = inside(enhance(subject), 0);
  for (const Rgba surround : {grey(0), Rgba{}}) {
    for (const int from : {64, 67, 189}) {
      const Colours result = enhance(surrounded(subject, {from + 77, from + 77}, surround, 13));
      EXPECT_GE(psnr(inside(result, from), alone), 45) << from;
      EXPECT_EQ(result(3, 3).rgb.g, 0);
    }
  }
}

TEST_P(BuiltInModel, LeavesALampFlat) {
  for (const float lamp : {10.0F, 40.0F}) {
    const Colours result = enhance(surrounded(Colours({32, 32}, grey(lamp)), {64, 64}, grey(0.18F), 16));
    for (int y = 20; y < 44; ++y) {
      for (int x = 20; x < 44; ++x) ASSERT_NEAR(result(x, y).rgb.r, lamp, 0.01 * lamp) << x << ' ' << y;
    }
  }
}

TEST_P(BuiltInModel, LeavesASunSmooth) {
  const Colours sky({96, 96}, [](int x, int y) {
    return grey(0.2F + 40 * std::exp(-static_cast<float>((x - 48) * (x - 48) + (y - 48) * (y - 48)) / 200));
  });
  const Colours result = enhance(sky);
  for (std::size_t index = 0; index < sky.values.size(); ++index) {
    const float light = sky.values[index].rgb.b;
    if (light > 2) {
      ASSERT_NEAR(result.values[index].rgb.b, light, 0.03 * light) << index;
    }
  }
}

}  // namespace
}  // namespace relume::test
