// `relume doctor`, after real runs of the layer.
#include "fixture.hpp"

namespace relume::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Doctor : public Offscreen {
 protected:
  Outcome doctor(const Words& arguments = {}) {
    return run(environment + Words{program(), "doctor"} + arguments);
  }
};

TEST_F(Doctor, SaysHowEachProgramsLastRunEnded) {
  EXPECT_THAT(doctor().out, AllOf(HasSubstr("vulkan:0: llvmpipe"), HasSubstr("no GPU can run the pass"),
                                  HasSubstr("none yet")));
  view({"--model", "gone.dll"}, open_scene() + Words{"draw", "1"});
  EXPECT_THAT(doctor().out,
              ContainsRegex("! vulkan_viewer [^\n]*gone.dll[^\n]*\n *Next: correct the setting"));
  view({"--device", "cuda:9"}, open_scene() + Words{"draw", "1"});
  EXPECT_THAT(doctor().out,
              ContainsRegex("! vulkan_viewer [^\n]*no usable device[^\n]*\n *Next: install or update"));
  view({}, open_scene() + Words{"draw", "1"});
  EXPECT_THAT(doctor().out, ContainsRegex("\n    vulkan_viewer [^\n]*: network job 1 done"));
}

TEST_F(Doctor, NamesBadLinesAndModelsAndWritesNothing) {
  save(folder / ".config/relume/vulkan_viewer/relume.ini",
       "\xEF\xBB\xBFTone=loud\r\nModel=../../../scene.png\r\nEnabled=off\r\n");
  const Outcome outcome = doctor();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out,
              AllOf(ContainsRegex("! settings: [^\n]*line 1: Tone"), ContainsRegex("! [^\n]*scene.png"),
                    HasSubstr("press Pause"), HasSubstr("tiny.safetensors (5 blocks)")));
  EXPECT_FALSE(fs::exists(folder / ".config/relume/vulkan_viewer/relume.log"));
}

TEST_F(Doctor, FindsStaleCopiesOfTheLayer) {
  EXPECT_THAT(doctor().out, HasSubstr("not registered"));
  environment.push_back("XDG_DATA_HOME=" + (folder / "share").string());
  fs::create_directories(folder / "share/vulkan/implicit_layer.d");
  fs::copy_file(build_folder() / "share/vulkan/implicit_layer.d/relume.json",
                folder / "share/vulkan/implicit_layer.d/old.json");
  save(folder / "share/vulkan/implicit_layer.d/broken.json", "{");
  EXPECT_THAT(doctor().out, ContainsRegex("! [^\n]*old.json: [^\n]*libVkLayer_relume.so is missing"));
  fs::create_directory(folder / "lib");
  save(folder / "lib/libVkLayer_relume.so", "older");
  EXPECT_THAT(doctor().out, HasSubstr("old.json: another build"));
  fs::copy_file(build_folder() / "lib/libVkLayer_relume.so", folder / "lib/libVkLayer_relume.so",
                fs::copy_options::overwrite_existing);
  EXPECT_THAT(doctor().out, HasSubstr("old.json: registered"));
}

TEST_F(Doctor, ChecksAGamesFolder) {
  fs::create_directory(folder / "game");
  save(folder / "game/DXGI.dll", "ReShade");
  save(folder / "game/relume.log",
       "dlssnr_amd v0.1.0 (build relume) loaded into My Game.exe as version.dll from C:\\Users\\ann\\game\r\n"
       "idle: no FSR call has been seen\r\n");
  EXPECT_THAT(doctor({"game"}).out,
              AllOf(HasSubstr("dxgi.dll is another mod's"), HasSubstr("! relume is not installed here"),
                    HasSubstr("! My Game.exe ("), HasSubstr("Next: turn FSR 2"), Not(HasSubstr("Layer"))));
  EXPECT_THAT(doctor({"absent"}).errors, HasSubstr("absent"));
}

}  // namespace
}  // namespace relume::test
