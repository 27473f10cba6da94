// Direct3D 11 games.
#include <fmt/core.h>

#include "d3d12/harness.hpp"
#include "support/cards.hpp"

namespace relume::test {
namespace {

class Direct3d11 : public D3d12 {
 protected:
  Direct3d11() { use_game("older_game.exe"); }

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
  const double walls_grey = 1 + std::log2(0.1) / 12;  // with ShowDepth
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
    configure(at_present + dumping + "Model=light Light=2 Intensity=2 History=off");
    play(fmt::format("{} width=96 height=64 frames=2 width=128 frames=2", habit));
    expect_cards_depth(2, {96, 64});
    expect_cards_depth(4, {128, 64});
    EXPECT_GE(psnr(frame(3).shown, replay().at(3)), 45);
    EXPECT_LT(psnr(frame(3).shown, frame(3).original), 40);
  }
}

// The first frame makes the hooks, and with tables of their own the contexts get theirs in the second.
TEST_F(Direct3d11, DepthIsFoundInDeferredContexts) {
  make_plug_in();
  const char* ways[] = {"whole", "parts", "hud", "nested", "kept", "bound"};
  std::string script = "save=0 frames=1 ";
  for (const char* way : ways)
    script += fmt::format("deferred={} restart save=0 frames=3 save=1 frames=1 ", way);
  for (const char* start : {"workers load=relume.asi", "tables load=relume.asi workers"}) {
    configure(at_present + "ShowDepth=on");
    play(fmt::format("{} {} deferred=no hud=1 frames=1", start, script));
    EXPECT_NEAR(frame(std::size(ways)).shown.values.at(20 * 64 + 2).r, walls_grey, 1.0 / 255);
    for (int number = 0; const char* way : ways) {
      SCOPED_TRACE(fmt::format("{}: {}", start, way));
      expect_same_frames(number++, std::size(ways));
    }
    EXPECT_THAT(log(), Not(HasSubstr("cannot hook")));
  }
}

TEST_F(Direct3d11, AlternatingDepthTexturesAreFoundAndAllocateOnce) {
  configure(at_present + "ShowDepth=on");
  const std::string output =
      play("textures=2 hud=1 save=0 frames=4 counters frames=98 save=1 frames=2 counters");
  EXPECT_NEAR(frame(0).shown.values.at(20 * 64 + 2).r, walls_grey, 1.0 / 255);
  expect_same_frames(0, 1);
  EXPECT_EQ(figure(output, "resources", 1), figure(output, "resources", 0));
  EXPECT_THAT(log(), ContainsRegex("job 100 done[^\r]*history on"));
}

TEST_F(Direct3d11, FsrsInputsAreTaken) {
  for (const char* placement : {"before", "after"}) {
    configure(at_present + dumping + "Placement=" + placement);
    play("fsr=api colour=10 margin=5 presents=2 frames=3");
    expect_replay_matches(3);
    expect_cards_depth(3, {64, 48});
    EXPECT_EQ(dumped("mv", 3).front(), motion_texel);
    EXPECT_EQ(dumped_number("exposure", 3), scene_exposure / 2);
  }
  configure(on_cpu + dumping);
  play("fsr=2.2 dynamic=1 frames=4 deferred=yes frames=1");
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

TEST_F(Direct3d11, AnUnusableGpuLeavesFramesUntouchedAndIsExplained) {
  SKIP_WITHOUT_RADEON();
  configure("Mode=offline BackBuffer=on");
  play("frames=3", "GPU_STANDIN_FAULT=launch");
  EXPECT_EQ(changes(), "...");
  EXPECT_EQ(count_of(log(), "cannot launch"), 1) << log();
  EXPECT_THAT(log(), Not(HasSubstr("job")));
  EXPECT_THAT(doctor(),
              AllOf(HasSubstr("route: Direct3D 11, at Present"), HasSubstr("update the GPU's driver")));
}

TEST_F(Direct3d11, ASecondProcessIsAGameTooAndSharesTheLog) {
  configure(at_present);
  play("save=0 frames=1 'run=older_game.exe frames=1' until=3");
  EXPECT_EQ(changes(), "#");
  EXPECT_THAT(log(), testing::StartsWith("dlssnr_amd v"));
  for (const char* line : {"dlssnr_amd v", "\nengine init ok\r\n", "\nnetwork job 1 done"})
    EXPECT_EQ(count_of(log(), line), 2) << line << "\n" << log();
  EXPECT_THAT(log(), HasSubstr("\nnetwork job 3 done"));
}

TEST_F(Direct3d11, FortySizesEndAsAFreshRunDoesAndTheDepthCanBeShown) {
  std::string script = "save=0";
  for (int width = 33; width < 73; ++width) script += fmt::format(" width={} frames=1", width);
  configure(at_present);
  const std::string output =
      play("frames=1 counters " + script + " save=1 width=64 frames=1 counters set=ShowDepth=on frames=2");
  EXPECT_EQ(figure(output, "held", 1), figure(output, "held", 0));
  expect_same_frames(0, 1);
  EXPECT_NEAR(frame(3).shown.values.at(20 * 64 + 2).r, walls_grey, 1.0 / 255);
}

TEST_F(Direct3d11, APlugInThatComesLateFindsTheChain) {
  make_plug_in();
  configure(at_present + dumping);
  play("frames=1 load=relume.asi until=3");
  EXPECT_EQ(dumped_jobs().size(), std::ranges::count(changes(), '#'));
}

TEST_F(Direct3d11, DearImguisOwnExampleShowsThePassAndTheOverlay) {
  expect_example_works("older_imgui_example");
}

}  // namespace
}  // namespace relume::test
