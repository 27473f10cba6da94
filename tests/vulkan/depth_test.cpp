// The layer's search for the scene's depth, in a program that draws three others.
#include <fmt/ranges.h>

#include <cmath>
#include <cstring>

#include "fixture.hpp"
#include "support/cards.hpp"

namespace relume::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Depth : public Offscreen {
 protected:
  void SetUp() override {
    Offscreen::SetUp();
    save(folder / ".config/relume/relume.ini",
         "Device=cpu\nMode=offline\nHistory=off\nDumpFolder=../../dumps\n");
  }

  void play(const Words& options, const Words& habits, int frames = 3, const std::string& file = "frame") {
    under_layer(
        options,
        Words{build_folder() / "bin/vulkan_depth_game", "96", "64", std::to_string(frames), file} + habits);
    convert(file, size, file + ".png");
  }

  static float nearness_at(int x, int y) {
    return nearness_of_cards((x + 0.5F) / size.width, (y + 0.5F) / size.height);
  }

  // A sample lies under half a pixel from the middle, and the floor comes 1/64 nearer with each row.
  template <class Expected>
  void expect_dumped_depth(int job, Expected expected) {
    const std::string bytes = content_of(folder / fmt::format("dumps/dlssnr_depth{}.raw", job));
    ASSERT_EQ(bytes.size(), size.area() * sizeof(float)) << game_log();
    std::vector<float> depth(size.area());
    std::memcpy(depth.data(), bytes.data(), bytes.size());
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x)
        ASSERT_NEAR(depth[y * size.width + x], expected(x, y), 0.5 / 64) << x << ", " << y << '\n'
                                                                         << game_log();
    }
  }

  std::string game_log() { return log(game); }

  std::string game = "vulkan_depth_game";
  const Words dumped_light{"--model", "light", "--set", "Intensity=2", "--set", "DumpFrames=3"};
};

class Habits : public Depth, public testing::WithParamInterface<Words> {};

TEST_P(Habits, LightGetsTheScenesDepth) {
  const bool is_reversed = std::ranges::count(GetParam(), "reversed") > 0;
  play({"--set", "Enabled=off"}, GetParam(), 1, "plain");
  play(dumped_light, GetParam());
  expect_dumped_depth(3,
                      [&](int x, int y) { return is_reversed ? nearness_at(x, y) : 1 - nearness_at(x, y); });
  EXPECT_EQ(game_log().find(", reversed") != std::string::npos, is_reversed);

  succeed({program(), "enhance", "dumps/dlssnr_meta3.json", "-o", "replay.png", "--model", "light",
           "--device", "cpu"});
  EXPECT_GE(psnr("frame.png", "replay.png"), 45);
  EXPECT_LT(psnr("frame.png", "plain.png"), 40);
}

INSTANTIATE_TEST_SUITE_P(Depth, Habits,
                         testing::Values(Words{"plain"}, Words{"reversed", "multisampled"},
                                         Words{"reversed", "multisampled", "clears-in-pass"},
                                         Words{"dynamic", "clears-in-pass"}, Words{"dynamic", "multisampled"},
                                         Words{"secondary", "alternates"}, Words{"records-once"}),
                         [](const auto& info) {
                           std::string name = fmt::format("{}", fmt::join(info.param, "_"));
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

TEST_F(Depth, CuttingAPassInTwoChangesNoPixel) {
  for (const Words& habits : {Words{"multisampled", "clears-in-pass"}, Words{"dynamic", "clears-in-pass"}}) {
    play({"--set", "Enabled=off"}, habits, 1, "plain");
    play({"--model", "light", "--intensity", "0"}, habits);
    EXPECT_TRUE(same("frame.png", "plain.png"));
  }
}

TEST_F(Depth, WhereNoCopyCanBeMadeLightGetsNoneRatherThanTheHuds) {
  play({"--set", "Enabled=off"}, {}, 1, "plain");
  play(dumped_light, {"clears-in-pass", "queries"});
  EXPECT_TRUE(same("frame.png", "plain.png"));
  EXPECT_THAT(game_log(), HasSubstr("no copy of it"));
}

TEST_F(Depth, IsNotLookedForUntilLightIsAskedFor) {
  play({"--set", "DumpFrames=3"}, {});
  EXPECT_THAT(game_log(), Not(HasSubstr("depth: ")));
  EXPECT_TRUE(std::filesystem::exists(folder / "dumps/dlssnr_in3.raw"));
  EXPECT_FALSE(std::filesystem::exists(folder / "dumps/dlssnr_depth3.raw"));
}

TEST_F(Depth, ThePlayerCanChooseAnotherAndTurnItOver) {
  play(dumped_light + Words{"--set", "DepthBuffer=1", "--set", "DepthUpsideDown=on"}, {"reversed"});
  expect_dumped_depth(3, [](int x, int y) { return nearness_at(size.width - 1 - x, size.height - 1 - y); });
}

TEST_F(Depth, TheOverlayShowsIt) {
  for (const char* habit : {"plain", "reversed"}) {
    play({"--set", "ShowDepth=on"}, {habit});
    const std::string pixels = content_of(folder / "frame");
    for (const auto& [x, y] : {std::pair{48, 2}, {4, 20}, {40, 30}, {12, 58}}) {
      const float grey = 255 * std::max(0.0F, 1 + std::log2(nearness_at(x, y)) / 12);
      EXPECT_NEAR(static_cast<unsigned char>(pixels[4 * (y * size.width + x)]), grey, 1) << habit << ' ' << x;
    }
  }
}

TEST_F(Depth, IsFoundInADirect3D11ProgramUnderWine) {
  const std::string cards = build_folder() / "bin/cards_d3d11.exe";
  if (!std::filesystem::exists(cards)) SKIP_OR_FAIL("wine", "MinGW is not installed");
  SKIP_WITHOUT("wine", "wine");
  START_DISPLAY();
  game = "cards_d3d11.exe";
  environment = environment + Words{"WINE_D3D_CONFIG=renderer=vulkan"};
  under_layer(dumped_light, under_wine({cards, "96", "64", "6"}));
  expect_dumped_depth(3, [](int x, int y) { return 1 - nearness_at(x, y); });
}

TEST_F(Depth, ReachesThePassOnTheProgramsOwnDevice) {
  SKIP_UNLESS_FULL_RUN();
  play({"--model", "light"}, {"reversed", "multisampled"}, 2, "cpu");
  play({"--model", "light", "--device", "auto"}, {"reversed", "multisampled"}, 2);
  EXPECT_THAT(game_log(), HasSubstr("2 of 2 jobs done, 0 host copies"));
  EXPECT_GE(psnr("frame.png", "cpu.png"), 45);
}

}  // namespace
}  // namespace relume::test
