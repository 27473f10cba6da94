// What goes wrong for players of similar tools; routes_test.cpp has what differs from route to route. The
// folder of every test has Chinese letters and a space in its name.
#include <fmt/core.h>

#include <fstream>

#include "d3d12/harness.hpp"

namespace relume::test {
namespace {

using Faults = D3d12;

TEST_F(Faults, NoHipRuntimeAndAPassiveSecondProcess) {
  configure("");
  EXPECT_THAT(play("forwards"), HasSubstr("forwards answer"));
  EXPECT_FALSE(exists(folder / "relume.log"));

  std::ofstream(folder / "relume.log") << "an earlier run\r\n";
  EXPECT_THAT(play("'logged=setup failed' 'run=game.exe forwards' frames=2"), HasSubstr("forwards answer"));
  EXPECT_THAT(changes(), ContainsRegex("^\\.{3,}$"));
  EXPECT_THAT(log(), testing::StartsWith("an earlier run\r\ndlssnr_amd v"));
  for (const char* once :
       {"dlssnr_amd v", "env: HIP: no usable device", "amdhip64_7.dll", "setup failed; idle"}) {
    EXPECT_EQ(count_of(log(), once), 1) << once << "\n" << log();
  }
}

TEST_F(Faults, UnusableGpuIsFoundBeforeTheFirstFrame) {
  SKIP_WITHOUT_RADEON();
  const struct {
    const char *script, *environment, *cause;
  } cases[] = {{"", "GPU_STANDIN_ARCH=gfx1030", "env: UNSUPPORTED GPU ARCHITECTURE gfx1030"},
               {"", "GPU_STANDIN_FAULT=launch", "cannot launch"},
               {"radeon=7", "GPU_STANDIN_ARCH=gfx1201,gfx1201", "hip:1 is another"}};
  for (const auto& [script, environment, cause] : cases) {
    configure("Mode=offline");
    play(fmt::format("share {} frames=3", script), environment);
    EXPECT_EQ(changes(), "...");
    EXPECT_EQ(count_of(log(), cause), 1) << log();
    EXPECT_THAT(log(), AllOf(HasSubstr("setup failed; idle"), Not(HasSubstr("job")),
                             Not(HasSubstr("staging ready"))));
  }
}

TEST_F(Faults, AnAlteredFsrIsPassedOn) {
  configure(on_cpu);
  play("frames=1 fsr=altered frames=1");
  EXPECT_EQ(changes(), "#.");
  EXPECT_THAT(log(), HasSubstr("layout"));
}

// Waits are counted in polls, whose rate is measured while the game runs.
TEST_F(Faults, ABusyGpuDoesNotShortenTheWait) {
  SKIP_WITHOUT_RADEON();
  configure("WaitLimitMs=1000");
  play("share busy until=2", "GPU_STANDIN_SLOW='100 1'");
  EXPECT_THAT(changes(), testing::EndsWith("##"));
  EXPECT_THAT(log(), HasSubstr("mode inline"));
}

TEST_F(Faults, ResizeDoesNotWaitForAStuckJob) {
  SKIP_WITHOUT_RADEON();
  configure("WaitLimitMs=200");
  play("share save=0 logged=staging save=1 width=80 frames=2", "GPU_STANDIN_SLOW='60000 1'");
  EXPECT_EQ(changes(), "..");
  EXPECT_LT(frame(0).milliseconds, 15'000);
}

TEST_F(Faults, ChangesOfModelAndModeImportNothing) {
  SKIP_WITHOUT_RADEON();
  copy(folder / "tiny.safetensors", folder / "other.safetensors");
  configure("Mode=offline WaitLimitMs=1000");
  const std::string output = play(
      "share frames=1 counters set=Model=other.safetensors frames=1 set=Mode=async 'logged=mode async' "
      "until=1 "
      "set=Mode=inline 'logged=mode inline' until=1 restart until=1 counters");
  EXPECT_EQ(count_of(log(), "engine init ok"), 4);
  EXPECT_EQ(figure(output, "imports", 1), figure(output, "imports", 0));
}

// The first frame is not the largest.
TEST_F(Faults, DynamicResolutionAllocatesOnceAndKeepsHistory) {
  SKIP_WITHOUT_RADEON();
  for (const char* placement : {"before", "after"}) {
    for (const char* script : {"share flags=0x48", "flags=8"}) {
      SCOPED_TRACE(fmt::format("{}, {}", placement, script));
      configure(fmt::format("Mode=offline Disocclusion=on Placement={}", placement));
      const std::string output =
          play(fmt::format("{} dynamic=1 frames=1 counters frames=8 counters", script));
      EXPECT_EQ(changes(), "#########");
      for (const char* counter : {"resources", "allocations", "imports"}) {
        EXPECT_EQ(figure(output, counter, 1), figure(output, counter, 0)) << counter;
      }
      EXPECT_EQ(count_of(log(), "history on"), 2) << log();  // of the first three jobs
    }
  }
}

TEST_F(Faults, RemovedDeviceIsLetGo) {
  make_plug_in();
  configure(on_cpu);
  const std::string output =
      play("load=relume.asi frames=1 key=35 frames=2 lose=present frames=2 lose=quietly frames=1");
  EXPECT_EQ(count_of(output, "the removed device has 0 holders"), 2) << output;
  EXPECT_EQ(changes(), "######");
  EXPECT_THAT(log(), HasSubstr("DEVICE REMOVED 0x887a0006"));
}

TEST_F(Faults, DoublePresentsMakeOneJob) {
  SKIP_WITHOUT_RADEON();
  configure("Mode=offline DumpFrames=1000 BackBuffer=on");
  play("share still=1 presents=2 frames=5");
  EXPECT_EQ(count_of(log(), "\ndump "), 5);
}

TEST_F(Faults, ListThatIsNeverSubmitted) {
  configure(on_cpu + "DumpFrames=1000");
  play("frames=1 submit=0 save=0 frames=2 submit=1 save=1 frames=6");
  EXPECT_EQ(changes(), "#######");
  EXPECT_EQ(count_of(log(), "\ndump "), 7);
}

TEST_F(Faults, SetUpOnWindowsByDoubleClickAndWhileTheGameRuns) {
  for (const char* name : {"relume.exe", "relume_proxy.dll"}) copy(windows_file("bin") / name, folder);
  const std::string proxy = read_text(folder / "version.dll");
  std::ofstream(folder / "relume_proxy.dll", std::ios::app) << "a later version";
  const std::string output = play("'run=relume.exe install .'");
  EXPECT_THAT(output, AllOf(HasSubstr("我的 游戏\\version.dll: cannot write"), HasSubstr("exit status 1")));
  EXPECT_TRUE(read_text(folder / "version.dll") == proxy);

  EXPECT_THAT(shell("echo u | wine relume.exe"),
              AllOf(HasSubstr("U to update or R to remove"), HasSubstr("Updated")));
  EXPECT_TRUE(read_text(folder / "version.dll") == proxy + "a later version");
  shell("echo r | wine relume.exe");
  EXPECT_FALSE(exists(folder / "version.dll") || exists(folder / "relume.ini") ||
               exists(folder / "relume-install.txt"));

  shell("wine relume.exe model info \"Z:$PWD/tiny.safetensors\" && wine relume.exe install . --as winmm.dll");
  configure(on_cpu);
  EXPECT_THAT(play("forwards frames=1"), HasSubstr("forwards answer"));
  EXPECT_EQ(changes(), "#");
}

}  // namespace
}  // namespace relume::test
