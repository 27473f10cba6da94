// What games pass to FSR.
#include <fmt/core.h>

#include "d3d12/harness.hpp"

namespace relume::test {
namespace {

using Upscalers = D3d12;

TEST_F(Upscalers, CallsOnAnotherBackEndArePassedOnAndLeaveTheBackBuffer) {
  std::string script = "colour=28 ";
  for (const char* name : {"api", "3.0", "3.1.0", "wrapper3.1", "2sdk1.0", "2.2", "2.0"}) {
    script += fmt::format("fsr={} foreign=zeros frames=1 foreign=objects frames=1 ", name);
  }
  configure(on_cpu + "BackBuffer=on");
  play(script + "set=BackBuffer=off fsr=api foreign=no back_end=3 frames=1");
  EXPECT_EQ(changes(), std::string(14, '#') + ".");
  EXPECT_THAT(log(), HasSubstr("FSR does not run on Direct3D 12"));
}

// The game checks each barrier, and that none names an input that it has declared readable.
TEST_F(Upscalers, DeclaredStatesAreTakenAsFsrTakesThem) {
  std::string script;
  for (const char* name : {"2.2", "2sdk1.0", "api"}) {
    script += fmt::format("fsr={} state=generic frames=1 state=copy frames=1 ", name);
  }
  script +=
      "output_state=generic frames=1 fsr=2.2 frames=1 output_state=writable fsr=api state=unnamed frames=1 ";
  configure(on_cpu);
  play(script + "set=Placement=after " + script);
  EXPECT_EQ(changes(), "###.####.###.####.");
  EXPECT_THAT(log(), HasSubstr("depends on FSR's version"));
  EXPECT_THAT(log(), HasSubstr("unknown state 0x6"));
}

TEST_F(Upscalers, PreExposureOfZeroIsOneAndTheWrappersHdrFlagIsHdr) {
  configure(on_cpu);
  play(
      "pre_exposure=0 frames=1 restart pre_exposure=1 frames=1 "
      "fsr=wrapper3.1 colour=11 restart flags=0x408 frames=1 restart flags=0x9 frames=1");
  expect_same_frames(0, 1);
  expect_same_frames(2, 3);
}

TEST_F(Upscalers, EachViewOfASplitScreenMatchesItsOwnRun) {
  configure(on_cpu);
  play(
      "views=a frames=3 restart views=b frames=3 restart views=ab frames=3 restart lists=2 frames=3 "
      "restart views=as frames=2");
  for (int time = 0; time < 3; ++time) {
    for (const int first : {6, 12}) {
      expect_same_frames(time, first + 2 * time);
      expect_same_frames(3 + time, first + 2 * time + 1);
    }
  }
  EXPECT_EQ(changes(18), "#.#.");  // a scope gets no pass
}

TEST_F(Upscalers, DynamicResolutionMatchesEnhance) {
  configure(on_cpu + dumping);
  play("flags=0x48 dynamic=1 frames=5");
  expect_replay_matches(5);
  EXPECT_EQ(dumped_number("frame_number", 5), 4);
}

TEST_F(Upscalers, FsrInsideTheProgramIsNamed) {
  copy(windows_file("tests/bin/game_with_fsr.exe"), folder / "game.exe",
       std::filesystem::copy_options::overwrite_existing);
  configure(on_cpu);
  play("presents=600 frames=1");
  EXPECT_THAT(log(), AllOf(ContainsRegex("built into the game's program.*BackBuffer=on"),
                           Not(HasSubstr("game.exe!"))));
}

}  // namespace
}  // namespace relume::test
