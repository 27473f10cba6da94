// The built-in light, and lists of models.
#include <gmock/gmock.h>

#include <cmath>

#include "frame/gain.hpp"
#include "model/formats/stored.hpp"
#include "pass/rig.hpp"
#include "support/environment.hpp"

namespace relume::test {
namespace {

using testing::HasSubstr;

// At a ninth of its area, for speed.
api::Model small_light() {
  Model model = load_model("light");
  model.form.size = {128, 72};
  return model_handle(std::move(model));
}

// A box stands on a floor before a wall, under a strip of sky. All three are the same grey.
struct Room {
  explicit Room(Size size, float shift = 0)
      : colour(size, grey(0.5F)), depth(size, [&](int x, int y) {
          const float across = (x + 0.5F) / size.width - shift, down = (y + 0.5F) / size.height;
          if (across > 0.375F && across < 0.625F && down > 0.5F && down < 0.875F) return 4.0F;
          return down < 0.125F ? INFINITY : std::min(6.0F, 1.5F / std::max(down - 0.5F, 0.01F));
        }) {}

  Colours lit_by(Session& session) const {
    session.frame.depth = depth;
    session.frame.depth_kind = RELUME_DEPTH_LINEAR;
    return session.run(colour);
  }

  Colours colour;
  Depth depth;
};

const Room room({128, 72});

using Light = OnEachDevice;
INSTANTIATE_ON_EACH_DEVICE(Light);

TEST_P(Light, LooksTheSameAtAnySizeAndLeavesTheSkyAlone) {
  Session session(api::Device(GetParam()), small_light());
  const Colours small = room.lit_by(session), large = Room({640, 360}).lit_by(session);
  EXPECT_EQ(session.report.model_width, 128);
  EXPECT_LT(psnr(small, room.colour), 38);
  EXPECT_GT(psnr(Colours(small.size, [&](int x, int y) { return large(5 * x + 2, 5 * y + 2); }), small), 45);
  for (int x = 0; x < 640; ++x) ASSERT_EQ(large(x, 44).rgb.g, 0.5F);
  // No halo: up to the box's edge, the wall has the wall's light and the box the box's.
  EXPECT_NEAR(large(239, 222).rgb.g, large(237, 222).rgb.g, 0.002);
  EXPECT_NEAR(large(240, 222).rgb.g, large(242, 222).rgb.g, 0.002);
}

// A ceiling meets a wall, along a line that crosses the rows of the network's picture.
TEST_P(Light, KeepsACreaseSharp) {
  constexpr Size size{640, 360};
  const auto crease_at = [](int x) { return 120 + x / 8; };
  Room corner(size);
  corner.colour = Colours(size, [&](int x, int y) { return grey(y < crease_at(x) ? 0.35F : 0.5F); });
  corner.depth = Depth(size, [](int x, int y) { return 6 / (1 + std::max(120 + x / 8.0F - y, 0.0F) / 90); });
  Session session(api::Device(GetParam()), small_light());
  const Colours lit = corner.lit_by(session);
  const auto step_within = [&](int rows) {
    const auto gain = [&](int x, int y) { return lit(x, y).rgb.g / corner.colour(x, y).rgb.g; };
    float sum = 0;
    for (int x = 80; x < 560; ++x) sum += gain(x, crease_at(x) - rows) - gain(x, crease_at(x) + rows - 1);
    return sum / 480;
  };
  EXPECT_GT(step_within(8), 0.03);
  EXPECT_GT(step_within(2), 0.75 * step_within(8));
}

TEST_P(Light, SettlesAndFollowsMotion) {
  Session session(api::Device(GetParam()), small_light());
  session.frame.flags = RELUME_FRAME_STILL;
  const Colours first = room.lit_by(session);
  EXPECT_GT(psnr(room.lit_by(session), first), 70);
  EXPECT_TRUE(session.reported(RELUME_REPORT_HISTORY));

  const Room moved(room.colour.size, 8.0F / 128);
  const Motion motion(room.colour.size, frame::Point{-8, 0});
  Session alone(api::Device(GetParam()), small_light()), unaware(api::Device(GetParam()), small_light());
  unaware.frame.flags = RELUME_FRAME_STILL;
  room.lit_by(unaware);
  session.frame.motion = motion;
  const Colours expected = moved.lit_by(alone);
  EXPECT_GT(psnr(moved.lit_by(session), expected), psnr(moved.lit_by(unaware), expected) + 3);
}

TEST(LightOnTheCpu, KeepsAStepInTheGainOnlyWhereThePictureHasAnEdge) {
  const auto step_left_beside = [](std::uint32_t paint_on_the_right) {
    constexpr Size size{8, 1};
    std::array<frame::Half4, 8> gains{}, smoothed{};
    std::array<frame::Place, 8> places{};
    for (int x = 4; x < size.width; ++x) {
      frame::Gains{{gains.data(), size}}.store(x, 0, frame::grey(0.2F), 0);
      places.at(x).paint = paint_on_the_right;
    }
    const frame::SmoothGainStage stage{
        {{gains.data(), size}}, {places.data(), size}, 1, {{smoothed.data(), size}}};
    stage(3, 0), stage(4, 0);
    return smoothed[4].rgb().g - smoothed[3].rgb().g;
  };
  EXPECT_LT(step_left_beside(0), 0.1);
  EXPECT_GT(step_left_beside(100 << 10), 0.19);
}

TEST(LightOnTheCpu, DoesNothingWithoutDepthAndSaysSo) {
  Session session(api::Device("cpu"), api::Model::load("light"));
  EXPECT_TRUE(session.run(room.colour) == room.colour);
  EXPECT_TRUE(session.reported(RELUME_REPORT_NO_DEPTH));
  EXPECT_FALSE(room.lit_by(session) == room.colour);
  EXPECT_FALSE(session.reported(RELUME_REPORT_NO_DEPTH));
}

TEST(LightOnTheCpu, IsAStrengthThatAnyPassObeys) {
  Session plain(api::Device("cpu"), api::Model::load_default());
  EXPECT_TRUE(room.lit_by(plain) == room.colour);
  Session listed(api::Device("cpu"), api::Model::load_built_in("light"));
  plain.settings.light = 1;
  plain.settings.structure = 0;
  const Colours lit = room.lit_by(listed);
  EXPECT_GT(psnr(room.lit_by(plain), lit), 70);
  listed.settings.light = 0.5F;
  EXPECT_NEAR(psnr(room.lit_by(listed), room.colour), psnr(lit, room.colour) + 6, 1);
}

TEST(LightOnTheCpu, HeedsNormalsTheFieldOfViewAndAnyKindOfDepth) {
  Session session(api::Device("cpu"), small_light());
  const Colours usual = room.lit_by(session);
  const Depth inverted(room.depth.size, [](int x, int y) { return 0.1F / room.depth(x, y); });
  session.frame.depth = inverted;
  session.frame.depth_kind = RELUME_DEPTH_DETECT;
  EXPECT_GT(psnr(session.run(room.colour), usual), 45);

  session.frame.field_of_view = 90;
  const Colours wide = room.lit_by(session);
  EXPECT_LT(psnr(wide, usual), 45);
  const Colours upward(room.colour.size, frame::Rgba{{0, 1, 0}, 0});
  session.frame.normals = upward;
  EXPECT_LT(psnr(room.lit_by(session), wide), 45);
}

using Chain = OnEachDevice;
INSTANTIATE_ON_EACH_DEVICE(Chain);

TEST_P(Chain, EqualsItsStepsInTurnEachWithItsOwnHistory) {
  const api::Device device(GetParam());
  std::vector<api::Model> models;
  models.push_back(small_light());
  models.push_back(api::Model::load_default());
  Session chained(device, api::Model::chain(models));
  chained.settings.passes = 2;
  std::vector<Session> steps;
  for (const int index : {0, 1, 0, 1})
    steps.emplace_back(device, models[index]).frame.flags = RELUME_FRAME_STILL;
  chained.frame.flags = RELUME_FRAME_STILL;

  Room moving = room;
  for (const int number : {0, 1, 2}) {
    const Colours given(room.colour.size, [&](int x, int y) { return texture((x + number) / 3, y / 3); });
    moving.colour = given;
    const Colours together = moving.lit_by(chained);
    Colours once(given.size);
    for (Session& step : steps) {
      moving.colour = moving.lit_by(step);
      if (&step == &steps[1]) once = moving.colour;
    }
    EXPECT_GT(psnr(together, moving.colour), std::max(48.0, psnr(together, once) + 10)) << number;
  }
  chained.settings.intensity = 0;
  EXPECT_TRUE(room.lit_by(chained) == room.colour);
}

TEST_P(Chain, TakesAVersion1ModelToo) {
  const api::Device device(GetParam());
  const Colours picture({40, 24}, texture);
  Session twice(device, api::Model::synthesize("tiny", 1)), once(device, api::Model::synthesize("tiny", 1));
  twice.settings.passes = 2;
  once.frame.number = 0;
  const Colours first = once.run(picture);
  EXPECT_GT(psnr(twice.run(picture), once.run(first)), psnr(once.run(first), first) + 10);
}

TEST(ModelFormat2, SaysWhichControlsAModelObeys) {
  relume_settings settings = relume_settings_init();
  const api::Model clarity = api::Model::load_default(), light = api::Model::load("light");
  EXPECT_TRUE(clarity.obeys(settings, "structure"));
  EXPECT_FALSE(clarity.obeys(settings, "skin"));
  EXPECT_FALSE(clarity.obeys(settings, "tone"));
  EXPECT_FALSE(light.obeys(settings, "model-resolution"));
  EXPECT_TRUE(api::Model::synthesize("tiny", 1).obeys(settings, "skin"));
  settings.style = RELUME_STYLE_NATURAL;
  EXPECT_TRUE(clarity.obeys(settings, "tone"));
}

TEST(ModelFormat2, IsWrittenAsItWasReadAndRefusedWhereItIsUnknown) {
  const TemporaryFolder folder;
  const StoredModel stored = read_model(data_file("models/tiny-version2.safetensors"));
  EXPECT_EQ(stored.model.form, (Form{2, Form::Lanes::colour, {"tone", "skin"}, {64, 36}}));
  save_model(folder / "a.safetensors", stored);
  EXPECT_TRUE(load_model(folder / "a.safetensors") == stored.model);
  EXPECT_THAT(failure_of([&] { save_model(folder / "a.flat", stored); }), HasSubstr("only .safetensors"));

  const std::string file = content_of(folder / "a.safetensors");
  for (const auto& [old, wrong] : {std::pair<std::string, std::string>("colour", "flavor"),
                                   {"residual", "gainsaid"},
                                   {"64x36", "64x3x"},
                                   {"skin", "skim"}}) {
    save(folder / "b", std::string(file).replace(file.find(old), old.size(), wrong));
    EXPECT_THAT(failure_of([&] { load_model(folder / "b"); }), HasSubstr(wrong));
  }

  Session session(api::Device("cpu"), model_handle(stored.model));
  const Colours picture({128, 72}, texture), first = session.run(picture);
  EXPECT_EQ(session.report.model_width, 64);
  EXPECT_TRUE(session.run(picture) == first) << "its noise is the same in every frame";
}

}  // namespace
}  // namespace relume::test
