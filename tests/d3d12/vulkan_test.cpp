// The two ways from Direct3D 12 to the Vulkan back end. Each run spends some seconds compiling.
#include <fmt/core.h>

#include "d3d12/harness.hpp"

namespace relume::test {
namespace {

class ThroughVulkan : public D3d12 {
 protected:
  ThroughVulkan() { save_model(smallest_model()); }

  // Plays the script with flags and copies, and then as the test says. Two back ends would round differently.
  std::string expect_same_frames_as_with_copies(const std::string& first, const std::string& script,
                                                const std::string& environment) {
    configure("Device=vulkan:0 ZeroCopy=off Mode=offline");
    play(script);
    std::vector<Frame> expected;
    for (std::size_t number = 0; number < changes().size(); ++number) expected.push_back(frame(number));
    configure("Mode=offline");
    std::string output = play(first + " " + script, environment);
    EXPECT_EQ(changes(), std::string(expected.size(), '#')) << log();
    for (std::size_t number = 0; number < expected.size(); ++number) {
      EXPECT_GE(psnr(frame(number).shown, expected[number].shown), 45) << "frame " << number;
      EXPECT_LT(psnr(frame(number).original, expected[number].shown), 35) << "frame " << number;
    }
    return output;
  }

  const std::string validated =
      "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation "
      "VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT";
};

TEST_F(ThroughVulkan, ProtonRecordsIntoTheGamesListEvenAWrappedOne) {
  const std::string output = expect_same_frames_as_with_copies(
      "proton=1",
      "frames=3 set=Passes=2 frames=1 submit=0 frames=1 submit=1 reset frames=1 "
      "wrap dynamic=1 flags=72 frames=2 faults",
      validated);
  EXPECT_THAT(output, AllOf(HasSubstr("validation is on"), HasSubstr("8 lists, 0 Vulkan faults")));
  EXPECT_THAT(log(), AllOf(HasSubstr("route: vkd3d-proton, before FSR"), HasSubstr("with no matrices"),
                           ContainsRegex("job 3 done.*history on, zero-copy"), Not(HasSubstr("spin"))));
}

TEST_F(ThroughVulkan, ProtonFollowsFormatsSizesViewsAndPlacementInRealTime) {
  configure("WaitLimitMs=1000 " + dumping);
  play(
      "proton=1 save=0 until=2 save=1 colour=35 frames=1 colour=26 margin=5 width=80 save=0 until=2 views=ab "
      "until=2 "
      "views=a set=Placement=after threaded=1 presents=2 until=3");
  EXPECT_EQ(changes(), ".");
  EXPECT_THAT(log(), AllOf(HasSubstr("unsupported colour format"),
                           HasSubstr("route: vkd3d-proton, after FSR"), HasSubstr("no dumps: ")));
}

// Eight passes take one thread of a CPU many times the limit.
TEST_F(ThroughVulkan, ProtonCannotAbandonALateFrameAndSoTurnsThePassOff) {
  configure("WaitLimitMs=50 Passes=8");
  play("proton=1 save=0 until=1 'logged=takes over 50 ms' save=1 frames=2", "LP_NUM_THREADS=1");
  EXPECT_EQ(changes(), "..");
  EXPECT_THAT(doctor(), HasSubstr("A higher WaitLimitMs allows it"));
}

TEST_F(ThroughVulkan, ProtonDumpsInAsyncMode) {
  configure("Mode=async DumpFrames=2");
  play("proton=1 save=0 'logged=job 3 done'");
  const std::vector<Pixels> expected = replay();
  ASSERT_EQ(expected.size(), 2) << log();
  EXPECT_GE(psnr(dumped_pixels("out", 1), expected[0]), 35);
  EXPECT_THAT(log(), Not(HasSubstr("no dumps")));
}

TEST_F(ThroughVulkan, TheLinuxLayerLendsItsFeaturesAndLeavesTheFramesAlone) {
  configure("Mode=offline");
  play("proton=0 frames=1");
  EXPECT_THAT(log(), AllOf(HasSubstr("shaderFloat16"), HasSubstr("setup failed"), Not(HasSubstr("job"))));
  EXPECT_EQ(changes(), ".");
  EXPECT_THAT(doctor(), HasSubstr("route: vkd3d-proton, before FSR"));

  configure("Mode=offline BackBuffer=on");
  shell(
      fmt::format("XDG_STATE_HOME=$PWD XDG_CONFIG_HOME=$PWD {} run -- timeout 240 wine game.exe proton=0 "
                  "fsr=none colour=28 frames=3",
                  program()));
  EXPECT_EQ(changes(), "###") << log();
  EXPECT_THAT(read_text(folder / "relume/game.exe/relume.log"),
              AllOf(HasSubstr("Windows proxy has this game's frames"), Not(HasSubstr("model: "))));
}

TEST_F(ThroughVulkan, AChipThatHipLacksGetsVulkanWithSharedMemoryAndFences) {
  SKIP_WITHOUT_RADEON();
  add_vulkan();
  const std::string environment = "GPU_STANDIN_ARCH=gfx1030";
  expect_same_frames_as_with_copies("share", "frames=3", environment);
  EXPECT_THAT(log(), AllOf(HasSubstr("the pass runs through Vulkan"), HasSubstr("inputs shared"),
                           ContainsRegex("job 3 done.*zero-copy")));

  configure("BackBuffer=on WaitLimitMs=1000");
  play("share fsr=none colour=28 until=3", "GPU_STANDIN_FAULT=launch");
  EXPECT_THAT(log(), AllOf(HasSubstr("cannot launch"), HasSubstr("inputs shared"),
                           Not(HasSubstr("no shared fences"))));
}

TEST_F(ThroughVulkan, ADirect3d11GameWithoutHipGetsVulkan) {
  use_game("older_game.exe");
  add_vulkan();
  configure("Mode=offline BackBuffer=on");
  play("share frames=2 fsr=api colour=10 frames=2");
  EXPECT_EQ(changes(), "####");
  EXPECT_THAT(log(), AllOf(HasSubstr("inputs shared"), HasSubstr("route: Direct3D 11, before FSR")));
  EXPECT_EQ(count_of(log(), "amdhip64_7.dll"), 1) << log();
}

}  // namespace
}  // namespace relume::test
