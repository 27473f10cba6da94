// How the proxy comes into a game, and the other tools that it meets there.
#include <fmt/core.h>

#include <fstream>

#include "d3d12/harness.hpp"

namespace relume::test {
namespace {

using Loading = D3d12;

TEST_F(Loading, CompatibilityEngineCallsBeforeDllMain) {
  copy(windows_file("tests/bin/loader.exe"), folder);
  make_plug_in();
  EXPECT_THAT(shell("wine loader.exe early relume.asi"), HasSubstr("it returned"));
}

TEST_F(Loading, DxgiIsFreedAndLoadedAgain) {
  copy(windows_file("tests/bin/loader.exe"), folder);
  make_plug_in();
  EXPECT_EQ(count_of(shell("wine loader.exe reload relume.asi"), "the proxy's"), 2);
}

TEST_F(Loading, FactoryFunctionsWereSavedBeforeThePlugInCame) {
  make_plug_in();
  configure(on_cpu + "BackBuffer=on");
  play("factory=saved load=relume.asi fsr=none colour=28 frames=1");
  EXPECT_EQ(changes(), "#");
}

TEST_F(Loading, ChainsWithoutAWindowGetTheOverlay) {
  make_plug_in();
  for (const char* chain : {"core", "composition"}) {
    configure("Enabled=off");
    play(fmt::format("chain={} load=relume.asi fsr=none colour=28 frames=1 key=35 frames=2", chain));
    EXPECT_THAT(changes(), ContainsRegex("^\\..#$")) << chain;
  }
}

TEST_F(Loading, OverlayUnderReShade) {
  configure(on_cpu + "Enabled=off BackBuffer=on");
  play("reshade fsr=none colour=28 frames=1 key=35 frames=2 key=35 key=19 frames=2");
  EXPECT_THAT(changes(), ContainsRegex("^\\..#.#$"));
}

TEST_F(Loading, LateLibraryOnAnotherDeviceBetweenOtherHooks) {
  configure(on_cpu + dumping);
  const std::string output =
      play("hook=1 frames=1 hook=2 hooked frames=2 hooked library=plugins/loader.dll devices=2 frames=2");
  EXPECT_EQ(changes(), "#####");
  EXPECT_THAT(output, HasSubstr("other tools saw 3 and 3"));  // two submissions and one Present
  EXPECT_EQ(count_of(log(), "\ndump "), 5);                   // though each late call passes two hooks
  EXPECT_THAT(log(), HasSubstr("hooked loader.dll!ffxDispatch"));
}

TEST_F(Loading, OfSeveralCopiesOneActs) {
  copy(folder / "version.dll", folder / "plugins/relume.asi");
  copy(folder / "version.dll", folder / "again.asi");
  configure(on_cpu + dumping);
  play("load=plugins/relume.asi frames=1 load=again.asi frames=2");
  expect_replay_matches(3);
  EXPECT_EQ(count_of(log(), "loaded into"), 1);
}

TEST_F(Loading, APlugInThatComesLateFindsTheChainItsQueueAndFsr) {
  rename(folder / "version.dll", folder / "plugins/relume.asi");
  for (const char* route : {"fsr=none colour=28", "fsr=api"}) {
    configure(on_cpu + dumping + "BackBuffer=on");
    play(fmt::format("{} frames=1 load=plugins/relume.asi until=3", route));
    EXPECT_THAT(changes(), ContainsRegex("^\\.\\.?###$"));  // one more to learn the queue
    EXPECT_THAT(log(), HasSubstr("hooked IDXGISwapChain::Present"));
    EXPECT_EQ(dumped_jobs().size(), std::ranges::count(changes(), '#'));
  }
}

TEST_F(Loading, BesideOptiScalerTheInnerCallIsTakenOnce) {
  std::ofstream(folder / "OptiScaler.ini") << "LoadAsiPlugins=true\n";
  configure(on_cpu + dumping);
  EXPECT_EQ(count_of(play("patch frames=2"), "through the patch"), 2);
  expect_replay_matches(2);

  configure(on_cpu + dumping);
  play("library=plugins/loader.dll optiscaler=2 frames=3");
  expect_replay_matches(3);
  EXPECT_EQ(dumped_number("exposure", 3), scene_exposure / 4);
}

TEST_F(Loading, WrappersNeverMeetAForeignObjectInEitherOrder) {
  configure(on_cpu + dumping);
  play("reshade wrap frames=2");
  expect_replay_matches(2);

  make_plug_in();
  configure(on_cpu + dumping);
  play("reshade wrap load=relume.asi frames=2");
  expect_replay_matches(2);
}

// Any library will do, with that tool's words in it.
TEST_F(Loading, IdleWhileDlssNrOnAmdIsLoaded) {
  copy(folder / "amd_fidelityfx_dx12.dll", folder / "harmless.asi");
  copy(folder / "harmless.asi", folder / "other.asi");
  std::ofstream(folder / "other.asi", std::ios::app) << "dlssnr_amd v amdhip64_7.dll";
  configure(on_cpu);
  play("load=harmless.asi frames=1 load=other.asi frames=2 unload=other.asi frames=1");
  EXPECT_EQ(changes(), "#..#");
  EXPECT_THAT(log(), HasSubstr("DLSS-NR-on-AMD is loaded as other.asi"));
}

}  // namespace
}  // namespace relume::test
