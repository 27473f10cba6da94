// Programs that we did not write, `relume run`, and the layer as a file.
#include "fixture.hpp"
#include "screen.hpp"

namespace relume::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Programs : public Layer {
 protected:
  // Saves the program's last frame without the layer as own.png, and under it as "frame".
  void run_both_ways(const Words& program) {
    const Size window{128, 96};
    const int inset = 100;  // where vkcube puts its window
    const Screen screen(display.c_str());
    std::ignore = screen.open_window(0, 640, 480);
    succeed(program);
    save(folder / "own", screen.pixels(screen.root(), window.width, window.height, inset));
    convert("own", window, "own.png");
    const std::string pixels = content_of(folder / "own");
    EXPECT_GT(std::set(pixels.begin(), pixels.end()).size(), 16) << "the program drew nothing here";
    under_layer({}, program);
    save(folder / "frame", screen.pixels(screen.root(), window.width, window.height, inset));
  }

  const Words vkcube{"vkcube", "--c", "2", "--validate", "--width", "128", "--height", "96"};
};

TEST_F(Programs, VkcubeMatchesEnhance) {
  SKIP_WITHOUT("vulkan", "vkcube");
  START_DISPLAY();
  run_both_ways(vkcube);
  expect_enhanced("frame", "own.png");
  EXPECT_THAT(log("vkcube"),
              testing::ContainsRegex("^dlssnr_amd v[0-9.]+ \\(build relume\\) loaded into vkcube as "));
  EXPECT_THAT(log("vkcube"), testing::ContainsRegex("\nnetwork job 1 done in [0-9]+ ms \\(.*, copied\\)\n"));
}

TEST_F(Programs, VkcubeMatchesEnhanceOnItsOwnDevice) {
  SKIP_WITHOUT("vulkan", "vkcube");
  START_DISPLAY();
  use_own_device();
  run_both_ways(vkcube);
  expect_enhanced("frame", "own.png");
  EXPECT_THAT(log("vkcube"), HasSubstr("2 of 2 jobs done, 0 host copies"));
}

TEST_F(Programs, VkcubeMatchesEnhanceOnHipWithTheHandOverOnTheCpu) {
  SKIP_WITHOUT("vulkan", "vkcube");
  START_DISPLAY();
  USE_HIP("");
  environment.emplace_back("VK_INSTANCE_LAYERS=VK_LAYER_RELUME_standin");
  run_both_ways(vkcube);
  expect_enhanced("frame", "own.png");
  EXPECT_THAT(log("vkcube"), HasSubstr("output shared (zero-copy); mode offline (handed over on the CPU)"));
  EXPECT_THAT(log("vkcube"), HasSubstr("2 of 2 jobs done, 0 host copies"));
}

TEST_F(Programs, ADirect3D12ProgramUnderWineMatchesEnhance) {
  const std::string tiles = build_folder() / "bin/tiles_d3d12.exe";
  if (!fs::exists(tiles)) SKIP_OR_FAIL("wine", "MinGW is not installed");
  SKIP_WITHOUT("wine", "wine");
  START_DISPLAY();
  run_both_ways(under_wine({tiles}));
  expect_enhanced("frame", "own.png");
  EXPECT_THAT(log("tiles_d3d12.exe"), HasSubstr("loaded into tiles_d3d12.exe as"));
}

TEST_F(Programs, AnOpenGlProgramReachesTheLayerThroughZinkOrIsSaidNotTo) {
  SKIP_WITHOUT("vulkan", "glxgears");
  START_DISPLAY();
  const Words gears{"sh", "-c", "timeout 2 glxgears -geometry 96x64 || true"};
  EXPECT_THAT(under_layer({"--no-zink"}, gears).errors,
              HasSubstr("relume: sh ended without showing a frame through the layer"));
  if (fs::exists("/dev/dri")) GTEST_SKIP() << "Zink is not turned on for lavapipe beside a GPU";
  const Words until_enhanced{"sh", "-c",
                             "glxgears -geometry 96x64 & until grep -qs 'job 2 done' "
                             ".local/state/relume/glxgears/relume.log; do sleep 0.1; done; kill $!"};
  EXPECT_THAT(under_layer({}, until_enhanced).errors, testing::Not(HasSubstr("relume: ")));
}

TEST_F(Layer, RunBecomesTheProgram) {
  const Outcome outcome =
      run({program(), "run", "--set", "Tone=0,5", "--set", "dump-folder=a b", "--", "sh", "-c",
           "echo \"$RELUME $RELUME_TONE $RELUME_DUMP_FOLDER $RELUME_MODE|$1\"; exit 7", "sh", "--model"});
  EXPECT_EQ(outcome.status, 7);
  EXPECT_EQ(outcome.out, "1 0.5 " + (fs::canonical(folder.path()) / "a b").string() + " |--model\n");
}

TEST_F(Layer, RunKnowsTheHomeFolder) {
  EXPECT_EQ(under_layer({"--model=~/a.dll"}, {"printenv", "RELUME_MODEL"}).out,
            (folder / "a.dll").string() + "\n");
}

TEST_F(Offscreen, RunTakesItsOwnLayerOverAnInstalledOne) {
  const fs::path installed = folder / "prefix";
  for (const char* file : {"lib/libVkLayer_relume.so", "share/vulkan/implicit_layer.d/relume.json"}) {
    fs::create_directories((installed / file).parent_path());
    fs::copy_file(build_folder() / file, installed / file);
  }
  environment.push_back("XDG_DATA_HOME=" + (installed / "share").string());
  view({}, open_scene() + draw_and_save("frame"));
  expect_enhanced("frame");
  EXPECT_THAT(log(), testing::Not(HasSubstr("prefix/lib; log")));
  succeed(Words{"env", "RELUME=1", viewer()} + open_scene());
  EXPECT_THAT(log(), HasSubstr("prefix/lib; log"));
}

TEST_F(Layer, RunRefusesWhatItCannotDo) {
  expect_refusal(run({program(), "run"}), 2, "PROGRAM");
  expect_refusal(run({program(), "run", "--", "./absent"}), 1, "./absent: cannot run");
  expect_refusal(run({program(), "run", "--mode", "fast", "--", "true"}), 2,
                 "none of offline, inline, async");
  expect_refusal(run({program(), "run", "--set", "Tone=9", "--", "true"}), 2, "not from 0 to 2");
  expect_refusal(run({program(), "run", "--set", "Tones=1", "--", "true"}), 2, "not a setting");
}

TEST_F(Layer, WorksFromAnyFolderWithTheLayoutOfAnInstallation) {
  for (const char* file :
       {"bin/relume", "lib/libVkLayer_relume.so", "share/relume/vulkan/implicit_layer.d/relume.json"}) {
    fs::create_directories((folder / "a prefix" / file).parent_path());
    fs::copy_file(build_folder() / file, folder / "a prefix" / file);
  }
  environment.emplace_back("VULKAN_STANDIN=offscreen");
  succeed(Words{"a prefix/bin/relume", "run", "--", viewer()} + open_scene() +
          Words{"draw", "1", "save", "0", "frame"});
  expect_enhanced("frame");
  EXPECT_THAT(log(), HasSubstr("a prefix/lib; log"));
}

TEST_F(Layer, ExportsOneSymbolAndNeedsOnlyLibcAndOpenMp) {
  SKIP_WITHOUT("vulkan", "objdump");
  const std::string library = build_folder() / "lib/libVkLayer_relume.so";
  EXPECT_EQ(run({"nm", "--dynamic", "--defined-only", "--format=just-symbols", library}).out,
            "vkNegotiateLoaderLayerInterfaceVersion\n");
  std::istringstream headers(run({"objdump", "--private-headers", library}).out);
  Words needed;
  for (std::string word; headers >> word;) {
    if (word == "NEEDED") headers >> needed.emplace_back();
  }
  EXPECT_THAT(needed, testing::Contains("libc.so.6"));
  EXPECT_THAT(needed, testing::Each(testing::MatchesRegex("(libc|libm|libgomp|ld-linux.*)\\.so\\.[0-9]")));
}

}  // namespace
}  // namespace relume::test
