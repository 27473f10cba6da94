// Reprojection and the reset rules, seen in the history that the network is given.
#include <cmath>

#include "files/formats/exr.hpp"
#include "files/picture_file.hpp"
#include "pass/rig.hpp"
#include "support/environment.hpp"

namespace relume::test {
namespace {

using frame::Point;

constexpr Size size{40, 24};

// With a head of zeros, the history after a first frame is that frame.
class Reprojection : public OnEachDevice {
 protected:
  static constexpr float none = 0.125F;  // where there is no history, the network gets the current frame

  void two_frames(Rig& rig, const std::function<void()>& between = [] {}) const {
    rig.frame.flags |= RELUME_FRAME_RESET;
    rig.run(first);
    rig.frame.flags &= ~RELUME_FRAME_RESET;
    between();
    rig.run(second);
  }

  void expect_shift(const Rig& rig, int right, int down) const {
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        const bool inside =
            x + right >= 0 && x + right < size.width && y + down >= 0 && y + down < size.height;
        ASSERT_NEAR(rig.recalled(x, y), inside ? green(x + right, y + down) : none, 5e-4) << x << ", " << y;
      }
    }
  }

  [[nodiscard]] float green(int x, int y) const { return first(x, y).rgb.g; }

  const Colours first{size, texture};
  const Colours second{size, grey(none)};
};
INSTANTIATE_ON_EACH_DEVICE(Reprojection);

TEST_P(Reprojection, APanIsTheSameInEveryConvention) {
  Rig rig(GetParam());
  for (const Size guide : {size, Size{20, 12}, Size{27, 16}, Size{80, 48}}) {
    const Point uv{3.0F / size.width, -2.0F / size.height};
    const Motion in_uv(guide, uv);
    rig.frame.motion = in_uv;
    rig.frame.motion_scale[0] = guide.width, rig.frame.motion_scale[1] = guide.height;
    two_frames(rig);
    expect_shift(rig, 3, -2);

    const Motion in_pixels(guide, Point{uv.x * guide.width, uv.y * guide.height});
    rig.frame.motion = in_pixels;
    rig.frame.motion_scale[0] = rig.frame.motion_scale[1] = 1;
    two_frames(rig);
    expect_shift(rig, 3, -2);
  }
}

TEST_P(Reprojection, ReadsEveryMotionFormatAndNeverItsMargin) {
  Rig rig(GetParam());
  const auto check = [&]<class Pixel>(relume_format format, Pixel vector) {
    const std::size_t pitch = (size.width + 5) * sizeof(Pixel);
    std::vector<std::byte> memory(pitch * (size.height + 1), std::byte{0xFF});  // NaN
    for (int y = 0; y < size.height; ++y)
      std::fill_n(reinterpret_cast<Pixel*>(&memory[y * pitch]), size.width, vector);
    api::Buffer buffer(rig.device, memory.size());
    buffer.write(0, memory.data(), memory.size());
    rig.frame.motion = relume_buffer_image(format, size.width, size.height, buffer.get(), 0);
    rig.frame.motion.row_pitch = pitch;
    two_frames(rig);
    expect_shift(rig, -1, 2);
  };
  check(RELUME_FORMAT_RG16F, frame::to_halves({-1, 2, 0}).rg);
  check(RELUME_FORMAT_RGBA16F, frame::to_halves({-1, 2, NAN}));
  check(RELUME_FORMAT_RG32F, Point{-1, 2});
  check(RELUME_FORMAT_RGBA32F, frame::Rgba{{-1, 2, NAN}, NAN});
}

TEST_P(Reprojection, TakesJitterOutOfMotionAndFollowsItInColour) {
  const Motion still(size);
  const auto shift_with = [&](std::uint32_t flags, int right, int down) {
    Rig rig(GetParam());
    rig.frame.motion = still;
    rig.frame.flags = flags;
    rig.frame.jitter[0] = 0.5F, rig.frame.jitter[1] = -1;
    two_frames(rig, [&] { rig.frame.jitter[0] = -0.5F, rig.frame.jitter[1] = 1; });
    expect_shift(rig, right, down);
  };
  shift_with(0, 0, 0);
  shift_with(RELUME_FRAME_JITTERED_COLOUR, 1, -2);
  shift_with(RELUME_FRAME_JITTERED_MOTION, -1, 2);
  shift_with(RELUME_FRAME_JITTERED_COLOUR | RELUME_FRAME_JITTERED_MOTION, 0, 0);
}

TEST_P(Reprojection, NeedsMotionOrAStillScene) {
  Rig rig(GetParam());
  two_frames(rig);
  EXPECT_EQ(rig.recalled(5, 5), none);
  EXPECT_FALSE(rig.reported(RELUME_REPORT_HISTORY));
  two_frames(rig, [&] { rig.frame.flags = RELUME_FRAME_STILL; });
  expect_shift(rig, 0, 0);
  EXPECT_TRUE(rig.reported(RELUME_REPORT_HISTORY));
}

TEST_P(Reprojection, CanClampWhatLeavesThePicture) {
  Rig rig(GetParam());
  const Motion motion(size, Point{1e30F, 0});
  rig.frame.motion = motion;
  rig.settings.clamp_off_screen = 1;
  two_frames(rig);
  EXPECT_EQ(rig.recalled(5, 7), green(size.width - 1, 7));
}

TEST_P(Reprojection, FollowsMotionAtAReducedModelResolution) {
  Rig rig(GetParam());
  const Motion motion(size, Point{4, 2});
  rig.frame.motion = motion;
  rig.settings.model_resolution = 0.5F;
  two_frames(rig);
  EXPECT_NEAR(rig.recalled(3, 3), (green(10, 8) + green(11, 8) + green(10, 9) + green(11, 9)) / 4, 5e-4);
}

// The left half is nearer and moves; the right half is still.
TEST_P(Reprojection, TheNetworkGetsTheNearestMotionAndTheBlendItsOwn) {
  Rig rig(GetParam());
  const Motion motion(size, [](int x, int) { return Point{x < 20 ? 3.0F : 0, 0}; });
  rig.frame.motion = motion;
  const auto dilates = [&]<class Value>(relume_format format, relume_depth_kind kind, Value left,
                                        Value right) {
    const Pixels<Value, RELUME_FORMAT_NONE> depth({20, 12},
                                                  [&](int x, int) { return x < 10 ? left : right; });
    rig.frame.depth = depth;
    rig.frame.depth.format = format;
    rig.frame.depth_kind = kind;
    two_frames(rig);
    const float blended = rig.run(second)(20, 7).rgb.g;
    const float share = rig_blend_scale / 2;
    EXPECT_NEAR(blended, none + share * share * (green(20, 7) - none), 5e-4);
    two_frames(rig);
    return rig.recalled(20, 7) == green(23, 7) && rig.recalled(21, 7) == green(21, 7);
  };
  EXPECT_TRUE(dilates(RELUME_FORMAT_R32F, RELUME_DEPTH_STANDARD, 0.2F, 0.9F));
  EXPECT_FALSE(dilates(RELUME_FORMAT_R32F, RELUME_DEPTH_INVERTED, 0.2F, 0.9F));
  EXPECT_TRUE(dilates(RELUME_FORMAT_R32F, RELUME_DEPTH_LINEAR, 5.0F, INFINITY));
  EXPECT_TRUE(dilates(RELUME_FORMAT_R16F, RELUME_DEPTH_LINEAR, to_half(5), to_half(6)));
  EXPECT_TRUE(dilates(RELUME_FORMAT_R16, RELUME_DEPTH_INVERTED, std::uint16_t{900}, std::uint16_t{899}));
  EXPECT_TRUE(dilates(RELUME_FORMAT_R24X8, RELUME_DEPTH_STANDARD, 0xFF000100U, 0x00000200U));
  EXPECT_TRUE(dilates(RELUME_FORMAT_R32F, RELUME_DEPTH_DETECT, 0.9F, 0.0F));
  EXPECT_TRUE(dilates(RELUME_FORMAT_R32F, RELUME_DEPTH_DETECT, 0.1F, 1.0F));
  EXPECT_TRUE(dilates(RELUME_FORMAT_R32F, RELUME_DEPTH_DETECT, 0.02F, 0.01F));
  EXPECT_TRUE(dilates(RELUME_FORMAT_R32F, RELUME_DEPTH_DETECT, 0.98F, 0.99F));
  EXPECT_FALSE(dilates(RELUME_FORMAT_R32F, RELUME_DEPTH_DETECT, 0.5F, 0.5F));
}

TEST_P(Reprojection, TheDisocclusionTestDropsWhatWasHidden) {
  const Depth covered(size, [](int x, int) { return x < 10 ? 0.5F : x < 20 ? 0.105F : 0.1F; });
  const Depth open(size, 0.1F);
  for (const int enabled : {0, 1}) {
    Rig rig(GetParam());
    rig.settings.disocclusion = enabled;
    rig.frame.flags = RELUME_FRAME_STILL;
    rig.frame.depth_kind = RELUME_DEPTH_INVERTED;
    rig.frame.depth = covered;
    two_frames(rig, [&] { rig.frame.depth = open; });
    EXPECT_EQ(rig.recalled(5, 5), enabled ? none : green(5, 5));
    EXPECT_EQ(rig.recalled(9, 5), green(9, 5));    // one of its four texels is background
    EXPECT_EQ(rig.recalled(15, 5), green(15, 5));  // only 5 % nearer
  }
}

TEST_P(Reprojection, NanAndInfinityStayInTheirPixel) {
  for (const float bad : {NAN, INFINITY, -INFINITY}) {
    Rig rig(GetParam());
    rig.script->head = [](int, int, const Lanes& lanes) { return Head{lanes[7], lanes[8], lanes[9], 1}; };
    Colours colour = first;
    Motion motion(size, Point{0.5F, 0.5F});
    Depth depth(size, [](int x, int) { return 2.0F + x; });
    colour(5, 5).rgb.g = motion(15, 5).x = depth(25, 5) = bad;
    rig.frame.encoding = RELUME_ENCODING_LINEAR;
    rig.frame.motion = motion;
    rig.frame.depth = depth;
    rig.frame.depth_kind = RELUME_DEPTH_LINEAR;
    rig.settings.disocclusion = 1;
    for (int index = 0; index < 6; ++index) {
      rig.settings.clamp_off_screen = index % 2;
      rig.settings.model_resolution = index < 3 ? 1 : 0.7F;
      const Colours result = rig.run(colour);
      EXPECT_EQ(std::ranges::count_if(result.values, [](frame::Rgba pixel) { return !is_finite(pixel.rgb); }),
                1);
      EXPECT_TRUE(Colours({1, 1}, result(5, 5)) == Colours({1, 1}, colour(5, 5)));
      EXPECT_TRUE(
          std::ranges::all_of(rig.script->features, [](Half lane) { return std::isfinite(to_float(lane)); }));
      EXPECT_TRUE(std::isfinite(rig.report.exposure));
      EXPECT_FALSE(rig.reported(RELUME_REPORT_NOT_FINITE));
    }
  }
}

TEST_P(Reprojection, CutsTheCourtyardsErrorToAThird) {
  const auto read = [](const char* name) { return files::read_picture(data_file(name)); };
  const files::Picture earlier = read("courtyard/courtyard_0001.exr"),
                       later = read("courtyard/courtyard_0002.exr");
  const Size extent = later.size();
  const auto colours = [&](const files::Picture& picture) {
    return Colours(extent, [&](int x, int y) { return picture.pixels<frame::Rgba>()[y * extent.width + x]; });
  };
  const files::Guide motion = later.origin->read_guide(files::Content::motion).value();
  const files::Guide depth = later.origin->read_guide(files::Content::depth).value();

  Rig rig(GetParam());
  rig.frame.encoding = RELUME_ENCODING_LINEAR;
  rig.frame.exposure = 1;
  rig.frame.motion =
      relume_host_image(RELUME_FORMAT_RG32F, extent.width, extent.height, motion.values.data());
  rig.frame.depth = relume_host_image(RELUME_FORMAT_R32F, extent.width, extent.height, depth.values.data());
  rig.frame.depth_kind = RELUME_DEPTH_LINEAR;
  rig.settings.clamp_off_screen = 1;  // or such pixels would count as perfect
  const auto error = [&](float scale_x, float scale_y) {
    rig.frame.motion_scale[0] = scale_x, rig.frame.motion_scale[1] = scale_y;
    rig.frame.flags = RELUME_FRAME_RESET;
    rig.run(colours(earlier));
    rig.frame.flags = 0;
    rig.run(colours(later));
    double sum = 0;
    for (int y = 0; y < extent.height; ++y) {
      for (int x = 0; x < extent.width; ++x) {
        const Lanes lanes = rig.script->lanes(x, y);
        if (std::isfinite(depth.values[y * extent.width + x])) sum += std::abs(lanes[8] - lanes[5]);
      }
    }
    return sum;
  };
  const double unwarped = error(0, 0);
  const double warped = error(1, -1) / unwarped;  // Blender's y points up
  const double flipped = error(1, 1) / unwarped;
  std::printf("of the unwarped error: %.3f, or %.3f with y flipped\n", warped, flipped);
  EXPECT_LT(warped, 1.0 / 3);
  EXPECT_GT(flipped, 1.0 / 3);
}

TEST(Resets, FollowTheRules) {
  Size next_size;
  struct Rule {
    const char* change;
    bool resets;
    std::function<void(Rig&)> apply;
  };
  const Rule rules[] = {
      {"nothing", false, [](Rig&) {}},
      {"the flag", true, [](Rig& rig) { rig.frame.flags |= RELUME_FRAME_RESET; }},
      {"size", true, [&](Rig&) { ++next_size.width; }},
      {"model resolution", true, [](Rig& rig) { rig.settings.model_resolution = 0.5F; }},
      {"style", true, [](Rig& rig) { rig.settings.style = 1; }},
      {"tone", true, [](Rig& rig) { rig.settings.tone += 1e-4F; }},
      {"tone by a hair", false, [](Rig& rig) { rig.settings.tone += 1e-6F; }},
      {"structure", true, [](Rig& rig) { rig.settings.structure = 0; }},
      {"skin", true, [](Rig& rig) { rig.settings.skin = 1; }},
      {"auto mask", true, [](Rig& rig) { rig.settings.auto_mask = 0; }},
      {"curve", true, [](Rig& rig) { rig.settings.curve = RELUME_CURVE_SRGB; }},
      {"encoding", true, [](Rig& rig) { rig.frame.encoding = RELUME_ENCODING_PQ; }},
      {"placement", true, [](Rig& rig) { rig.frame.flags |= RELUME_FRAME_JITTERED_COLOUR; }},
      {"motion convention", true, [](Rig& rig) { rig.frame.flags |= RELUME_FRAME_JITTERED_MOTION; }},
      {"depth convention", true, [](Rig& rig) { rig.frame.depth_kind = RELUME_DEPTH_INVERTED; }},
      {"a refused frame", true, [](Rig& rig) { rig.run(Colours({0, 0}), RELUME_ERROR_ARGUMENT); }},
      {"history off", true, [](Rig& rig) { rig.settings.history = 0; }},
      {"intensity", false, [](Rig& rig) { rig.settings.intensity = 0.5F; }},
      {"colour strength", false, [](Rig& rig) { rig.settings.colour_strength = 0; }},
      {"exposure", false, [](Rig& rig) { rig.frame.exposure = 8; }},
      {"an hour offline", false, [](Rig& rig) { rig.script->advance(std::chrono::hours(1)); }},
  };
  for (const Rule& rule : rules) {
    SCOPED_TRACE(rule.change);
    Rig rig;
    next_size = {8, 8};
    rig.frame.flags = RELUME_FRAME_STILL;
    rig.frame.encoding = RELUME_ENCODING_LINEAR;
    rig.frame.exposure = 1;
    rig.run(Colours(next_size));
    rig.run(Colours(next_size));
    rule.apply(rig);
    rig.run(Colours(next_size));
    EXPECT_EQ(rig.reported(RELUME_REPORT_HISTORY), !rule.resets);
    EXPECT_EQ(rig.report.frame_number, rule.resets ? 0 : 2);
    EXPECT_EQ(rig.pass.statistics().resets, rule.resets ? 2 : 1);
  }
}

}  // namespace
}  // namespace relume::test
