// Direct3D 11 games.
#include <fmt/core.h>

#include "d3d12/harness.hpp"
#include "support/cards.hpp"

namespace relume::test {
namespace {

class Direct3d11 : public D3d12 {
 protected:
  Direct3d11() {
    game = "older_game.exe";
    copy(windows_file("tests/bin") / game, folder);
  }

  void expect_cards_depth(int job, Size size) const {
    const std::vector<float> depth = dumped("depth", job);
    ASSERT_EQ(depth.size(), size.area());
    for (int at = 0; at < std::ssize(depth); ++at) {
      const int x = at % size.width, y = at / size.width;
      ASSERT_NEAR(depth[at], 1 - nearness_of_cards((x + 0.5F) / size.width, (y + 0.5F) / size.height),
                  0.5 / size.height)
          << x << ", " << y;
    }
  }

  const std::string at_present = on_cpu + "BackBuffer=on ";
};

TEST_F(Direct3d11, PlainSrgbAndMultisampledFramesMatchEnhanceThroughResizes) {
  for (const char* samples : {"samples=1", "samples=4"}) {
    configure(at_present + dumping);
    play(fmt::format("{} frames=2 width=80 height=64 frames=1 colour=29 frames=2 colour=87 width=64 frames=1",
                     samples));
    expect_replay_matches(6);
    EXPECT_THAT(log(), AllOf(HasSubstr("route: Direct3D 11, at Present"), Not(HasSubstr("depth: "))));
  }
}

TEST_F(Direct3d11, WithThePassOffNoBitChanges) {
  configure(at_present + "Enabled=off Light=1");
  play("samples=4 frames=1 colour=29 frames=1 key=19 frames=2 key=19 frames=2");
  EXPECT_EQ(changes(), "...##.");  // a key counts from the end of its frame
}

TEST_F(Direct3d11, LightGetsTheScenesDepthAndNotTheHuds) {
  model = "light";
  for (const char* habit : {"hud=0", "hud=1", "samples=4 hud=1"}) {
    configure(at_present + dumping + "Model=light History=off");
    play(fmt::format("{} width=96 height=64 frames=2 width=128 frames=2", habit));
    expect_cards_depth(2, {96, 64});
    expect_cards_depth(4, {128, 64});
    EXPECT_GE(psnr(frame(3).shown, replay().at(3)), 45);
    EXPECT_LT(psnr(frame(3).shown, frame(3).original), 40);
  }
}

TEST_F(Direct3d11, FsrsInputsAreTaken) {
  for (const char* placement : {"before", "after"}) {
    configure(at_present + dumping + "Placement=" + placement);
    play("fsr=api colour=10 presents=2 frames=3");
    expect_replay_matches(3);
    expect_cards_depth(3, {64, 48});
    EXPECT_EQ(dumped("mv", 3).front(), motion_texel);
    EXPECT_EQ(dumped_number("exposure", 3), scene_exposure / 2);
  }
  configure(on_cpu + dumping);
  play("fsr=2.2 dynamic=1 frames=4 deferred frames=1");
  expect_replay_matches(4);
  EXPECT_EQ(changes(), "####.");
  EXPECT_THAT(log(), AllOf(ContainsRegex("job 3 done.*history on"), HasSubstr("deferred context")));
}

TEST_F(Direct3d11, SharedTexturesGiveTheSameFramesAndAnUnsharedFormatFallsBack) {
  configure(at_present + dumping);
  play("share frames=2 width=80 frames=1 fsr=api colour=10 frames=2");
  expect_replay_matches(5);
  expect_cards_depth(5, {80, 48});
  EXPECT_THAT(log(), Not(HasSubstr("staging textures")));

  configure(at_present);
  play("share fsr=api colour=24 frames=3");
  EXPECT_EQ(changes(), ".##");
  EXPECT_THAT(log(), AllOf(HasSubstr("cannot be shared"), HasSubstr("staging textures")));
}

TEST_F(Direct3d11, AnUnknownFormatIsBypassedAndAsyncDropsItsResidualAtACut) {
  configure(on_cpu);
  play("fsr=api frames=1 colour=35 frames=1 colour=26 frames=1");
  EXPECT_EQ(changes(), "#.#");
  EXPECT_THAT(log(), HasSubstr("unsupported colour format"));

  configure("Device=cpu Mode=async");
  play("fsr=api save=0 until=2 save=1 frames=1 reset frames=1");
  EXPECT_EQ(changes(), "#.");
  EXPECT_THAT(log(), HasSubstr("mode async"));
}

TEST_F(Direct3d11, LateJobsLeaveFramesUntouchedAndSuspendThePass) {
  SKIP_WITHOUT_RADEON();
  configure("BackBuffer=on WaitLimitMs=200");
  play("logged=suspended frames=1", "HIP_STANDIN_SLOW='60000 1'");
  EXPECT_THAT(changes(), ContainsRegex("^\\.+$"));
}

TEST_F(Direct3d11, TheGamesGpuIsChosenAmongTwoAndNoOther) {
  SKIP_WITHOUT_RADEON();
  configure("Mode=offline BackBuffer=on");
  play("radeon=1 frames=2", "HIP_STANDIN_ARCH=gfx1201,gfx1201");
  EXPECT_EQ(changes(), "##");
  EXPECT_THAT(log(), HasSubstr("device hip:1"));

  configure("Mode=offline BackBuffer=on");
  play("radeon=7 frames=2", "HIP_STANDIN_ARCH=gfx1201,gfx1201");
  EXPECT_EQ(changes(), "..");
  EXPECT_THAT(doctor(),
              AllOf(HasSubstr("route: Direct3D 11, at Present"), HasSubstr("update the GPU's driver")));
}

TEST_F(Direct3d11, FortySizesEndAsAFreshRunDoesAndTheDepthCanBeShown) {
  std::string script = "save=0";
  for (int width = 33; width < 73; ++width) script += fmt::format(" width={} frames=1", width);
  configure(at_present);
  play("frames=1 " + script + " save=1 width=64 frames=1 set=ShowDepth=on frames=2");
  expect_same_frames(0, 1);
  EXPECT_NEAR(frame(3).shown.values.at(20 * 64 + 2).r, 1 + std::log2(0.1) / 12, 1.0 / 255);
}

TEST_F(Direct3d11, APlugInThatComesLateFindsTheChain) {
  make_plug_in();
  configure(at_present + dumping);
  play("frames=1 load=relume.asi until=3");
  EXPECT_EQ(dumped_jobs().size(), std::ranges::count(changes(), '#'));
}

TEST_F(Direct3d11, AnIdlePassNamesItsRouteAndTheNextStep) {
  configure(on_cpu);
  play("frames=1");
  EXPECT_THAT(doctor(), AllOf(HasSubstr("route: Direct3D 11, waiting for FSR"), HasSubstr("BackBuffer=on")));
}

TEST_F(Direct3d11, DearImguisOwnExampleShowsThePassAndTheOverlay) {
  expect_example_works("older_imgui_example");
}

}  // namespace
}  // namespace relume::test
