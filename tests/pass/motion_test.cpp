// Estimated motion, seen in the history that the network is given.
#include <cmath>

#include "files/picture_file.hpp"
#include "pass/rig.hpp"
#include "support/environment.hpp"

namespace relume::test {
namespace {

using frame::Point;

constexpr Size size{200, 120};

// Smooth, with detail at every scale, and defined between pixels too.
float cloud(Point position, int seed) {
  float sum = 0;
  for (int cell = 3; cell <= 48; cell *= 2) {
    const Point at = (1.0F / cell) * position + Point{100.0F * seed + 50, 10.0F * cell};
    const Point whole = floor(at), part = at - whole;
    const auto knot = [&](int x, int y) { return texture(int(whole.x) + x, int(whole.y) + y).rgb.g; };
    const auto ease = [](float t) { return t * t * (3 - 2 * t); };
    sum += frame::mix(frame::mix(knot(0, 0), knot(1, 0), ease(part.x)),
                      frame::mix(knot(0, 1), knot(1, 1), ease(part.x)), ease(part.y)) -
           0.5F;
  }
  return 0.5F + 0.5F * sum;
}

Colours clouds(Point shift, int seed = 0, Size extent = size) {
  return {extent, [=](int x, int y) { return grey(cloud(Point{float(x), float(y)} - shift, seed)); }};
}

struct Region {
  int left, top, right, bottom;
};

// Where the history is rejected, the network gets the current frame, which would pass for a perfect warp. So
// the head tints the history's red, and a pixel without the tint has none.
class Estimate : public OnEachDevice {
 protected:
  void SetUp() override {
    OnEachDevice::SetUp();
    if (IsSkipped()) return;
    rig.emplace(GetParam());
    rig->frame.flags = RELUME_FRAME_ESTIMATE_MOTION;
    rig->script->head = [](int, int, const Lanes&) { return Head{8, 0, 0, -30}; };
  }

  void follow(const Colours& earlier, const Colours& later) {
    rig->frame.flags |= RELUME_FRAME_RESET;
    rig->run(earlier);
    rig->frame.flags &= ~RELUME_FRAME_RESET;
    rig->run(later);
  }

  [[nodiscard]] bool has_history(int x, int y) const {
    const Lanes lanes = rig->script->lanes(x, y);
    return lanes[7] != lanes[4];
  }
  [[nodiscard]] float error(int x, int y) const {
    const Lanes lanes = rig->script->lanes(x, y);
    return 8 * std::abs(lanes[8] - lanes[5]);
  }

  static double mean(Region region, const std::function<double(int, int)>& measure) {
    double sum = 0;
    for (int y = region.top; y < region.bottom; ++y) {
      for (int x = region.left; x < region.right; ++x) sum += measure(x, y);
    }
    return sum / ((region.right - region.left) * (region.bottom - region.top));
  }
  [[nodiscard]] double share_with_history(Region region) const {
    return mean(region, [&](int x, int y) { return has_history(x, y); });
  }
  void expect_followed(Region region) const {
    EXPECT_GT(share_with_history(region), 0.99);
    EXPECT_LT(mean(region, [&](int x, int y) { return error(x, y); }), 0.004);  // an 8-bit step
  }

  std::optional<Rig> rig;
};
INSTANTIATE_ON_EACH_DEVICE(Estimate);

TEST_P(Estimate, FollowsPansFromAFractionOfAPixelToATenthOfThePicture) {
  for (const Point shift : {Point{0.4F, -0.3F}, Point{-3.5F, 2.25F}, Point{19.5F, 0}, Point{-12, -14.7F}}) {
    SCOPED_TRACE(shift.x);
    follow(clouds({}), clouds(shift));
    EXPECT_TRUE(rig->reported(RELUME_REPORT_HISTORY));
    expect_followed({24, 20, size.width - 24, size.height - 20});
  }
}

TEST_P(Estimate, FollowsPansInAPictureThatIsSearchedAtHalfItsSize) {
  constexpr Size wide{1284, 200};
  for (const Point shift : {Point{0.4F, -0.3F}, Point{-37.5F, 6.25F}}) {
    SCOPED_TRACE(shift.x);
    follow(clouds({}, 0, wide), clouds(shift, 0, wide));
    expect_followed({48, 20, wide.width - 48, wide.height - 20});
  }
}

TEST_P(Estimate, LeavesAStillSceneExactlyInPlace) {
  follow(clouds({}), clouds({}));
  const Region all{0, 0, size.width, size.height};
  EXPECT_EQ(share_with_history(all), 1);
  EXPECT_EQ(mean(all, [&](int x, int y) { return error(x, y) > 5e-4; }), 0);
}

TEST_P(Estimate, FollowsAnObjectAndRejectsWhatItUncovers) {
  const auto scene = [](int left) {
    return Colours(size, [=](int x, int y) {
      const bool inside = x >= left && x < left + 64 && y >= 28 && y < 92;
      return grey(inside ? cloud({float(x - left), float(y)}, 1) + 0.1F : cloud({float(x), float(y)}, 0));
    });
  };
  follow(scene(60), scene(70));
  expect_followed({78, 36, 126, 84});
  expect_followed({0, 0, 50, size.height});
  // Some uncovered pixels find a look-alike, which is harmless. Unwarped, they are off by about 0.12.
  const Region uncovered{61, 32, 69, 88};
  EXPECT_LT(share_with_history(uncovered), 0.6);
  EXPECT_LT(mean(uncovered, [&](int x, int y) { return error(x, y); }), 0.02);
}

TEST_P(Estimate, ResetsAtACutAndGoesOnAfterIt) {
  for (const Colours& other : {clouds({}, 2), Colours(size, grey(0.05F))}) {
    follow(other, clouds({}));
    EXPECT_TRUE(rig->reported(RELUME_REPORT_RESET));
    EXPECT_FALSE(rig->reported(RELUME_REPORT_HISTORY));
    EXPECT_EQ(share_with_history({0, 0, size.width, size.height}), 0);

    rig->run(clouds({2, 1}));
    EXPECT_FALSE(rig->reported(RELUME_REPORT_RESET));
    expect_followed({8, 8, size.width - 8, size.height - 8});
  }
}

TEST_P(Estimate, TakesNeitherGrainNorAFadeForACut) {
  const auto altered = [](Point shift, float gain, int seed) {
    Colours picture = clouds(shift);
    for (int index = 0; frame::Rgba& pixel : picture.values)
      pixel = grey(gain * pixel.rgb.g + 0.08F * (texture(index++, seed).rgb.g - 0.5F));
    return picture;
  };
  follow(altered({}, 1, 1), altered({3, 1}, 0.94F, 2));
  EXPECT_TRUE(rig->reported(RELUME_REPORT_HISTORY));
  EXPECT_GT(share_with_history({8, 8, size.width - 8, size.height - 8}), 0.95);
}

TEST_P(Estimate, WorksOnTheModelsPictureAndIgnoresJitter) {
  rig->settings.model_resolution = 0.5F;
  rig->frame.flags |= RELUME_FRAME_JITTERED_COLOUR;
  rig->run(clouds({}));
  rig->frame.jitter[0] = 5;
  rig->run(clouds({6, -4}));
  expect_followed({8, 8, size.width / 2 - 8, size.height / 2 - 8});
}

TEST_P(Estimate, GivesWayToTheCallersMotion) {
  const Motion none(size);
  rig->frame.motion = none;
  const Colours earlier = clouds({});
  follow(earlier, clouds({5, 0}));
  EXPECT_NEAR(rig->recalled(50, 50), earlier(50, 50).rgb.g, 5e-4);

  rig->frame.motion = {};
  rig->run(clouds({10, 0}));
  EXPECT_FALSE(rig->reported(RELUME_REPORT_HISTORY));  // there is no earlier picture to search yet
}

TEST_P(Estimate, CopesWithEverySmallSizeAndWithNan) {
  for (const Size extent : {Size{1, 1}, Size{2, 7}, Size{33, 3}, Size{67, 41}}) {
    Colours later = clouds({1, 0}, 0, extent);
    later(0, 0).rgb = {NAN, INFINITY, -INFINITY};
    follow(clouds({}, 0, extent), later);
    EXPECT_TRUE(
        std::ranges::all_of(rig->script->features, [](Half lane) { return std::isfinite(to_float(lane)); }));
  }
  expect_followed({16, 16, 60, 36});
}

TEST_P(Estimate, HalvesTheCourtyardsError) {
  const auto read = [](const std::filesystem::path& path) {
    const files::Picture picture = files::read_picture(path);
    const Size extent = picture.size();
    return Colours(extent, [&](int x, int y) { return picture.pixels<frame::Rgba>()[y * extent.width + x]; });
  };
  std::vector<Colours> frames;
  for (int number = 1; number <= 8; ++number) {
    const std::string name = "courtyard/courtyard_000" + std::to_string(number) + ".exr";
    const auto path = number <= 2 ? data_file(name) : extra_file("frames/" + name);
    if (std::filesystem::exists(path)) frames.push_back(read(path));
  }
  ASSERT_GE(frames.size(), 2U);
  const Region all{0, 0, frames[0].size.width, frames[0].size.height};
  rig->frame.encoding = RELUME_ENCODING_LINEAR;
  rig->frame.exposure = 1;

  for (std::size_t index = 1; index < frames.size(); ++index) {
    rig->frame.flags = RELUME_FRAME_STILL;
    follow(frames[index - 1], frames[index]);
    const Depth unwarped(frames[0].size, [&](int x, int y) { return error(x, y); });
    rig->frame.flags = RELUME_FRAME_ESTIMATE_MOTION;
    follow(frames[index - 1], frames[index]);
    // A pixel without history is charged its unwarped error.
    const double ratio =
        mean(all, [&](int x, int y) { return has_history(x, y) ? error(x, y) : unwarped(x, y); }) /
        mean(all, unwarped);
    std::printf("frame %zu: %.3f of the unwarped error, %.1f %% with history\n", index + 1, ratio,
                100 * share_with_history(all));
    EXPECT_LT(ratio, 0.5);
  }
}

}  // namespace
}  // namespace relume::test
