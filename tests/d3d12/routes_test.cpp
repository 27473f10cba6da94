// What goes wrong for players of similar tools, on each route from a game to the pass.
#include <fmt/core.h>

#include <fstream>

#include "d3d12/harness.hpp"

namespace relume::test {
namespace {

using testing::Each;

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

auto usual_routes_and(const std::vector<Route>& others) {
  std::vector routes{direct3d12, shared11, copied11};
  routes.insert(routes.end(), others.begin(), others.end());
  if (full_run()) routes.push_back(plug_in);  // which differs only in how it is loaded
  return testing::ValuesIn(routes);
}

constexpr testing::PrintToStringParamName by_name;
INSTANTIATE_TEST_SUITE_P(, EachRoute, usual_routes_and({vulkan, proton}), by_name);
INSTANTIATE_TEST_SUITE_P(, EachOuterRoute, usual_routes_and({vulkan}), by_name);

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

// One for each way in which a host passes a setting on.
TEST_P(EachRoute, SettingsTakeEffectAsTheyChange) {
  const char* settings[] = {"Intensity=0.5", "Passes=2",        "Curve=srgb",           "Exposure=4",
                            "SplitView=on",  "Placement=after", "ModelResolution=0.75", "Enabled=off"};
  std::string script = "save=0 frames=2 " + twice_with("");
  for (const char* setting : settings) script += twice_with(fmt::format("set={}", setting));
  configure("Mode=offline");
  run(script);
  EXPECT_EQ(changes(), std::string(std::size(settings), '#') + ".");
  for (int number = 1; number < std::ssize(settings); ++number) expect_different_frames(number - 1, number);
  EXPECT_THAT(log(), AllOf(HasSubstr("network size 64x48"), HasSubstr("network size 128x96")));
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
  // The counters are exact, so a short run shows a leak too. Vulkan on a CPU takes over 0.1 s a frame.
  const int frames = full_run() ? 1000 : GetParam().driver == Route::hip ? 100 : 10;
  configure("Mode=offline");
  const std::string output = run(fmt::format(
      "width=32 height=24 textures=2 presents=0 save=0 frames=4 counters frames={} counters", frames));
  expect_nothing_allocated(output);
  if (is(direct3d12)) {
    EXPECT_EQ(figure(output, "imports", 1), 2);  // the trial's and the frames'
  }
  const int logged_job = frames < 100 ? 3 : frames;
  EXPECT_THAT(log(), ContainsRegex(fmt::format("network job {} done[^\r]*history on", logged_job)));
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
  expect_nothing_allocated(run(fmt::format(
      "width=32 height=24 still=1 presents=2 save=0 until=4 'driver=SLOW=100 5' until=30 counters "
      "'driver=SLOW=100 1' until={} counters",
      full_run() ? 10'000 : 30)));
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
