// What goes wrong for players of similar tools, on each route from a game to the pass.
#include <fmt/core.h>

#include <fstream>

#include "d3d12/harness.hpp"

namespace relume::test {
namespace {

using testing::Each;
using testing::Values;

struct Route {
  enum Driver { hip, vulkan, games_own };
  const char* name;
  const char* game;
  Driver driver;
  const char* start;  // of each script
  const char* proof;  // in the log, that frames took this route
};

constexpr Route direct3d12{"Direct3d12", "game.exe", Route::hip, "share", "inputs shared"};
constexpr Route plug_in{"PlugInAmongMods", "game.exe", Route::hip,
                        "share reshade wrap library=plugins/loader.dll optiscaler=1", "as relume.asi"};
constexpr Route shared11{"Direct3d11Shared", "older_game.exe", Route::hip, "share fsr=api colour=10",
                         "inputs shared"};
constexpr Route copied11{"Direct3d11Copied", "older_game.exe", Route::hip, "fsr=api colour=10",
                         "through staging textures"};
constexpr Route vulkan{"SharedVulkan", "game.exe", Route::vulkan, "share", "inputs shared"};
constexpr Route proton{"Proton", "game.exe", Route::games_own, "proton=1", "route: vkd3d-proton"};

void PrintTo(const Route& route, std::ostream* out) { *out << route.name; }

class EachRoute : public D3d12, public testing::WithParamInterface<Route> {
 protected:
  void SetUp() override {
    use_game(GetParam().game);
    save_model(smallest_model());
    if (GetParam().driver == Route::hip) {
      SKIP_WITHOUT_RADEON();
    }
    if (GetParam().driver == Route::vulkan) add_vulkan();
    if (!is(plug_in)) return;
    make_plug_in();
    std::ofstream(folder / "OptiScaler.ini") << "LoadAsiPlugins=true\n";
    loading = "load=relume.asi";
  }

  static bool is(const Route& route) { return std::string_view(GetParam().name) == route.name; }

  // `before` comes before the route's own start.
  std::string start(const std::string& script, const std::string& environment = "",
                    const std::string& before = "") const {
    return play(fmt::format("{} {} {} {}", loading, before, GetParam().start, script),
                "GPU_STANDIN_MODEL=tiny.safetensors " + environment);
  }

  std::string run(const std::string& script, const std::string& environment = "",
                  const std::string& before = "") const {
    std::string output = start(script, environment, before);
    EXPECT_THAT(log(), HasSubstr(GetParam().proof));
    return output;
  }

  void expect_different_frames(int first, int second) const {
    EXPECT_LT(psnr(frame(first).shown, frame(second).shown), INFINITY) << first << " and " << second;
  }

  // Each use of the action `counters` in the script has printed the same.
  static void expect_nothing_allocated(const std::string& output) {
    EXPECT_GT(figure(output, "held", 0), 0);
    for (const char* counter : {"resources", "held", "allocations", "imports"}) {
      if (GetParam().driver == Route::games_own && count_of(output, counter) == 0) continue;
      EXPECT_EQ(figure(output, counter, 1), figure(output, counter, 0)) << counter;
    }
  }

  // Two frames as at the start, of which the second is saved: it has a history.
  static std::string twice_with(const std::string& change) {
    return change + " restart save=0 frames=1 save=1 frames=1 ";
  }

  std::string loading;
};

// Under vkd3d-proton the pass is part of the game's own list: it has no GPU to choose, and no one waits for
// it.
class EachOuterRoute : public EachRoute {};

constexpr testing::PrintToStringParamName by_name;
INSTANTIATE_TEST_SUITE_P(, EachRoute, Values(direct3d12, plug_in, shared11, copied11, vulkan, proton),
                         by_name);
INSTANTIATE_TEST_SUITE_P(, EachOuterRoute, Values(direct3d12, plug_in, shared11, copied11, vulkan), by_name);

TEST_P(EachRoute, AGamesHabitsDoNotChangeThePicture) {
  // Motion in pixels and in UV, at render size and then at display size. Habits add up.
  const char* habits[] = {"texel=2",    "texel=0.03125", "flags=10",   "texel=4",
                          "creates=10", "margin=5",      "threaded=1", "presents=2"};
  std::string script = "frames=2 " + twice_with("") + twice_with("moved=-2") + "moved=2 ";
  for (const char* habit : habits) script += twice_with(habit);
  configure("Mode=offline BackBuffer=on");
  run(script);
  EXPECT_EQ(changes(), std::string(4 + std::size(habits), '#'));  // the first frame too
  expect_different_frames(2, 3);
  for (int number = 4; const char* habit : habits) {
    SCOPED_TRACE(habit);
    expect_same_frames(2, number++);
  }
}

TEST_P(EachRoute, MeteringTakesOverFromAnUnusableExposure) {
  std::string script;
  for (const char* change :
       {"exposure=0", "exposure=1e-40", "exposure=nan", "exposure=1e5", "exposure=3 pre_exposure=1e-40",
        "pre_exposure=nan", "pre_exposure=1e5", "pre_exposure=2"})
    script += twice_with(change);
  configure("Mode=offline");
  run("exposure=0 save=0 frames=2 " + script);
  for (int number = 1; number < 7; ++number) expect_same_frames(0, number);
  expect_different_frames(0, 7);
  EXPECT_THAT(log(), HasSubstr("auto-exposure: "));
}

// They add up, so each comes before those that would hide it.
TEST_P(EachRoute, SettingsTakeEffectAsTheyChange) {
  const char* settings[] = {"Intensity=0.5",
                            "Style=cinematic",
                            "Tone=0.5",
                            "Structure=0.5",
                            "Skin=2",
                            "AutoMask=off",
                            "ToneChannels=off",
                            "HeadScale=0.1",
                            "Curve=shoulder",
                            "ColourStrength=0.5",
                            "OffScreen=clamp",
                            "Disocclusion=on",
                            "UseDepth=off",
                            "UsePreExposure=off",
                            "UseGameExposure=off",
                            "Exposure=4",
                            "Encoding=display",
                            "HistoryBeforeUpscaler=off",
                            "SplitView=on",
                            "SplitPosition=0.25",
                            "Passes=2",
                            "ModelResolution=0.75",
                            "Placement=after",
                            "History=off",
                            "Enabled=off"};
  std::string script = "width=32 height=24 recede=1 save=0 frames=2 " + twice_with("");
  for (const char* setting : settings) script += twice_with(fmt::format("set={}", setting));
  configure("Mode=offline");
  run(script + "set=Enabled=on frames=1 set=UseFsr=off frames=1");
  EXPECT_EQ(changes(), std::string(std::size(settings), '#') + ".#.");
  for (int number = 0; const char* setting : settings) {
    SCOPED_TRACE(setting);
    expect_different_frames(number, number + 1);
    ++number;
  }
}

// Vulkan on a CPU takes most of a minute for the whole of such a frame.
TEST_P(EachRoute, TheNetworkRunsAtTheRenderSizeOrAtTheOutputs) {
  const int share = GetParam().driver == Route::hip ? 1 : 4;
  configure(fmt::format("Mode=offline ModelResolution={}", 1.0 / share));
  run("width=960 height=540 save=0 until=1 set=Placement=after until=1 width=16 height=16 frames=1");
  for (const Size size : {Size{960, 540}, Size{1920, 1080}})
    EXPECT_THAT(log(), HasSubstr(fmt::format("network size {}x{}", size.width / share, size.height / share)));
}

TEST_P(EachRoute, FormatsChangeMidRun) {
  configure("Mode=offline");
  // A system that cannot share a format costs one frame.
  run("still=1 save=0 frames=1 colour=67 height=64 frames=1 save=1 frames=1 colour=41 frames=1 colour=10 "
      "frames=1 colour=26 frames=1");
  EXPECT_EQ(changes(), "#.##");
  EXPECT_GE(psnr(frame(3).shown, frame(2).shown), 35);  // blue has five bits of fraction
  EXPECT_EQ(count_of(log(), "unsupported colour format 41"), 1) << log();
}

TEST_P(EachRoute, AlternatingTexturesKeepHistoryAndMemory) {
  configure("Mode=offline");
  const std::string output =
      run("width=16 height=16 textures=2 presents=0 save=0 frames=4 counters frames=1000 counters");
  expect_nothing_allocated(output);
  if (is(direct3d12)) {
    EXPECT_EQ(figure(output, "imports", 1), 2);  // the trial's and the frames'
  }
  EXPECT_THAT(log(), ContainsRegex("network job 1000 done[^\r]*history on"));
}

// The drivers never free an import, and no size is a common one.
TEST_P(EachRoute, ManySizesEndAsAFreshRunDoes) {
  constexpr int count = 20;  // and then the same again
  std::string sizes;
  for (int change = 0; change < count; ++change)
    sizes += fmt::format("width={} height={} frames=1 ", 21 + 2 * change, 11 + 2 * change);
  const std::string usual = twice_with("width=32 height=24") + "counters ";
  configure("Mode=offline");
  const std::string output = run(fmt::format(
      "presents=0 save=0 frames=2 {0} {1} counters {1} counters {0} save=0 frames=2 counters", usual, sizes));
  EXPECT_EQ(changes(), std::string(2 * count + 2, '#'));
  expect_same_frames(0, 2 * count + 1);
  EXPECT_LE(figure(output, "held", 1), 3 * figure(output, "held", 0));
  EXPECT_EQ(figure(output, "held", 4), figure(output, "held", 0));
  if (is(proton)) return;
  EXPECT_LE(figure(output, "imports", 1), 10);
  EXPECT_EQ(figure(output, "imported_bytes", 2), figure(output, "imported_bytes", 1));
}

TEST_P(EachRoute, InlineIsExactAndAsyncDropsItsResidualAtACutOrAResize) {
  constexpr int count = 4;
  std::string cuts = "restart save=1 ";
  for (int number = 0; number < count; ++number) cuts += "reset frames=1 ";
  configure("Mode=offline WaitLimitMs=1000");
  run("save=0 frames=2 " + cuts + "save=0 set=Mode=inline until=2 " + cuts +
      "save=0 set=Mode=async until=2 save=1 reset frames=1 save=0 until=2 save=1 width=80 frames=1");
  // A busy machine may cost a frame its pass, but cannot give it another's.
  const std::string found = changes();
  EXPECT_THAT(found, AllOf(testing::MatchesRegex("####.{4}\\.\\."), Not(HasSubstr("....."))));
  for (int number = 0; number < count; ++number) {
    if (found.at(count + number) == '#') expect_same_frames(number, count + number);
  }
  EXPECT_THAT(log(), AllOf(HasSubstr("mode inline"), HasSubstr("mode async")));
}

// The game gives up unless all these frames in a row are changed.
TEST_P(EachRoute, ASlowNetworkNeitherFlickersNorPilesUp) {
  configure("Mode=async");
  const std::string output =
      run("width=16 height=16 still=1 presents=2 save=0 until=4 'driver=SLOW=100 5' until=1000 counters "
          "'driver=SLOW=100 1' presents=1 until=10000 counters reset until=1 counters");
  expect_nothing_allocated(output);
  EXPECT_GE(figure(output, "jobs", 0), 5);
  EXPECT_LT(figure(output, "jobs", 1), 5'000);
  // The latency at the end, in jobs: those that the first frame after a cut has waited behind.
  const int counts_for_a_job = is(proton) ? 2 : 1;  // its stand-in sees only submissions
  EXPECT_LE(figure(output, "jobs", 2) - figure(output, "jobs", 1), 4 * counts_for_a_job);
}

TEST_P(EachRoute, TheFirstFramesDoNotWaitForSetUp) {
  configure("WaitLimitMs=1000");
  run("driver=FAULT=stall frames=5 driver=FAULT=none save=0 until=2");
  EXPECT_EQ(changes(), ".....");
  EXPECT_THAT(log(), Not(HasSubstr("suspended")));
}

// Unless they saturate, they overflow in the next layer.
TEST_P(EachRoute, HugeActivationsGiveNeitherNanNorBlack) {
  Model loud = smallest_model();
  for (Half& weight : loud.blocks.front().lift.values) weight = to_half(1e4F * to_float(weight));
  for (Half& weight : loud.blocks.back().head.values) weight = to_half(to_float(weight) / 448);
  save_model(loud);
  configure("Mode=offline");
  run("frames=2");
  EXPECT_EQ(changes(), "##");
  for (const frame::Rgb& pixel : frame(1).shown.values) ASSERT_GT(pixel.r + pixel.g + pixel.b, 0);
  EXPECT_THAT(log(), Not(HasSubstr("NaN")));
}

TEST_P(EachRoute, AHeadOfNanShowsTheGamesFrameAndIsLoggedOnce) {
  Model broken = smallest_model();
  std::ranges::fill(broken.blocks.back().head.values, to_half(NAN));
  save_model(broken);
  configure("Mode=offline");
  run("frames=4");
  EXPECT_EQ(changes(), "....");
  EXPECT_EQ(count_of(log(), "NaN"), 1) << log();
}

TEST_P(EachRoute, AResidualThatIsNeverWrittenShowsTheGamesFrameAndIsLoggedOnce) {
  configure("WaitLimitMs=1000");
  run("save=0 until=3 driver=FAULT=mute save=1 'logged=wrote nothing' frames=3");
  EXPECT_THAT(changes(), Each('.'));
  EXPECT_EQ(count_of(log(), "wrote nothing"), 1) << log();
}

TEST_P(EachRoute, ALateLibraryOnAnotherDeviceBetweenOtherHooks) {
  if (!is(plug_in)) make_plug_in();
  loading.clear();
  configure("Mode=offline");
  const std::string output =
      run("library=plugins/loader.dll save=0 frames=2 restart save=1 frames=1 hooked frames=2 hooked", "",
          "devices=2 hook=1 load=relume.asi hook=2");
  EXPECT_EQ(changes(), "###");
  EXPECT_THAT(output, ContainsRegex("saw [0-9]+ and [0-9]+\r?\n.*saw [1-9][0-9]* and [1-9]"));
  EXPECT_THAT(log(), HasSubstr("hooked loader.dll!ffxDispatch"));
}

TEST_P(EachRoute, PresentsWithoutAnUpscaleCallAreExplained) {
  configure("");
  start("fsr=none colour=28 presents=600 frames=1");
  EXPECT_THAT(log(), AllOf(HasSubstr("frames 600 dispatches 0 submitted 0 ready -1 route backbuffer"),
                           ContainsRegex("no FSR call has been seen.*loaded: amd_fidelityfx_dx12.dll")));
  EXPECT_THAT(
      doctor(),
      AllOf(HasSubstr(fmt::format("route: Direct3D {}, waiting for FSR", game == "game.exe" ? 12 : 11)),
            HasSubstr(is(plug_in) ? "Dx12Upscaler=fsr31" : "BackBuffer=on")));
}

TEST_P(EachRoute, ASecondProcessWithoutDirect3dStaysPassive) {
  configure("Mode=offline");
  EXPECT_THAT(run(fmt::format("frames=1 'run=game.exe {} forwards' frames=2", loading)),
              HasSubstr("forwards answer"));
  EXPECT_EQ(changes(), "###");
  EXPECT_THAT(log(), AllOf(testing::StartsWith("dlssnr_amd v"), HasSubstr("\nnetwork job 1 done")));
  EXPECT_EQ(count_of(log(), "dlssnr_amd v"), 1) << log();
}

// On HIP's routes there is no Vulkan to fall back on.
TEST_P(EachOuterRoute, ADriverThatRunsNothingIsFoundBeforeTheFirstFrame) {
  const bool is_hip = GetParam().driver == Route::hip;
  for (const char* fault : {is_hip ? "launch" : "submit", "mute"}) {
    SCOPED_TRACE(fault);
    configure("Mode=offline");
    start(fmt::format("driver=FAULT={} frames=3", fault));
    EXPECT_EQ(changes(), "...");
    EXPECT_EQ(count_of(log(), "setup failed; idle"), 1) << log();
    EXPECT_THAT(log(), AllOf(Not(HasSubstr("job")), Not(HasSubstr("staging ready"))));
  }
}

TEST_P(EachOuterRoute, TheGamesGpuIsChosenAmongTwoAndNoOther) {
  const std::string two = "GPU_STANDIN_ARCH=gfx1201,gfx1201";
  configure("Mode=offline");
  run("radeon=1 frames=2 threaded=1 frames=2", two);
  EXPECT_EQ(changes(), "####");
  EXPECT_THAT(log(), AllOf(HasSubstr(is(vulkan) ? "device vulkan:1" : "device hip:1"),
                           HasSubstr("history on"), Not(HasSubstr("errors"))));

  configure("Mode=offline");
  start("radeon=7 frames=2", two);
  EXPECT_EQ(changes(), "..");
  EXPECT_EQ(count_of(log(), is(vulkan) ? "vulkan:1 is another" : "hip:1 is another"), 1) << log();
  EXPECT_THAT(log(), Not(HasSubstr("job")));
}

// The job is so slow that a wait which lasted until its end cannot be taken for a busy machine.
TEST_P(EachOuterRoute, LateJobsEndTheWaitAndSuspendThePass) {
  for (const char* place : {"fsr=api", "fsr=none colour=28"}) {
    SCOPED_TRACE(place);
    configure("WaitLimitMs=200 BackBuffer=on");
    run(fmt::format("{} save=0 logged=staging save=1 frames=5", place), "GPU_STANDIN_SLOW='60000 1'");
    EXPECT_EQ(changes(), ".....");
    for (int number = 0; number < 5; ++number) EXPECT_LT(frame(number).milliseconds, 15'000);
    EXPECT_THAT(log(),
                AllOf(HasSubstr("mode inline"), HasSubstr("suspended"),
                      HasSubstr(is(copied11) ? "longer than the wait limit" : "GPU wait timeouts so far")));
  }
}

}  // namespace
}  // namespace relume::test
