// The frames that a game gets, on each route.
#include <fmt/core.h>
#include <relume/relume.h>

#include <fstream>

#include "d3d12/harness.hpp"

namespace relume::test {
namespace {

using testing::Each;
using testing::FloatNear;

const std::string exact = on_cpu + dumping;
const std::string real_model = "GPU_STANDIN_MODEL=tiny.safetensors";

class Frames : public D3d12 {
 protected:
  void expect_guides_arrived(int job) const {
    SCOPED_TRACE(fmt::format("job {}", job));
    const std::vector<float> motion = dumped("mv", job);
    EXPECT_EQ(std::ranges::count(motion, motion_texel), motion.size() / 2);
    EXPECT_EQ(std::ranges::count(motion, 0), motion.size() / 2);
    EXPECT_THAT(dumped("depth", job), Each(FloatNear(scene_depth, 1e-4F)));
    EXPECT_EQ(dumped_number("depth_kind", job), RELUME_DEPTH_INVERTED);
    EXPECT_EQ(dumped_number("motion_scale_x", job) * motion_texel / dumped_number("mv_width", job),
              pan / 64.0);
    EXPECT_EQ(dumped_number("jitter_x", job), job % 2 == 0 ? 0.25 : -0.25);
    EXPECT_EQ(dumped_number("exposure", job), scene_exposure / 2);
    EXPECT_EQ(dumped_number("camera_far", job), 100);
  }

  // Real time gives no promise on a busy machine, except that a frame is either right or untouched.
  void expect_right_or_untouched() const {
    const std::string found = changes();
    EXPECT_GT(count_of(found, "#"), 0) << log();
    const std::vector<Pixels> expected = replay();
    const std::vector<int> jobs = dumped_jobs();
    std::size_t index = 0;
    for (int number = 0; number < std::ssize(found); ++number) {
      if (found[number] == '.') continue;
      // The scene moves, so a frame's own job is the one with its input.
      const Frame changed = frame(number);
      while (index < jobs.size() && psnr(changed.original, dumped_pixels("in", jobs[index])) != INFINITY)
        ++index;
      ASSERT_LT(index, jobs.size()) << "no dump of frame " << number << " in " << found << '\n' << log();
      EXPECT_GE(psnr(changed.shown, expected.at(index)), 45) << "frame " << number;
    }
  }
};

class Placements : public Frames, public testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(D3d12, Placements, testing::Values("before", "after"),
                         [](const auto& info) { return info.param; });

TEST_P(Placements, EveryFsrInterfaceMatchesEnhance) {
  const bool before = GetParam() == std::string("before");
  std::string script;
  for (const char* name :
       {"api", "3.0", "3.1.0", "3.1.4", "wrapper3.0", "wrapper3.1", "2sdk1.0", "2sdk1.1", "2.2", "2.0"}) {
    script += fmt::format("fsr={} frames=2 reset frames=1 ", name);
  }
  configure(exact + "Placement=" + GetParam());
  play(script + "set=Enabled=off frames=2 fsr=api frames=1");
  expect_replay_matches(30);
  for (int job = 1; job <= 30; ++job) {
    expect_guides_arrived(job);
    EXPECT_EQ(dumped_number("frame_number", job), job % 3 == 2 ? 1 : 0) << job;
    EXPECT_EQ((static_cast<int>(dumped_number("flags", job)) & RELUME_FRAME_JITTERED_COLOUR) != 0, before);
  }
  EXPECT_EQ(changes(30), "...");
  EXPECT_THAT(
      log(), AllOf(testing::StartsWith("dlssnr_amd v"), HasSubstr("loaded into game.exe as version.dll from"),
                   HasSubstr("hooked amd_fidelityfx_dx12.dll!ffxDispatch"),
                   HasSubstr("hooked IDXGISwapChain::Present"), HasSubstr("first ffxDispatch type 0x10001"),
                   HasSubstr("history on, copied)"),
                   HasSubstr(before ? "network size 64x48" : "network size 128x96")));
}

// The dump's output is src/frame's, from the same residual as the shader's. They may differ by a rounding.
TEST_P(Placements, ShaderAppliesAsSrcFrameDoes) {
  struct Case {
    const char* script;
    float step;  // of the format, near 1
    relume_encoding encoding;
    bool can_be_output = true;
  };
  constexpr float half = 0x1p-10F;
  constexpr auto linear = RELUME_ENCODING_LINEAR;
  constexpr auto display = RELUME_ENCODING_DISPLAY;
  std::vector<Case> cases{{"colour=2", 1e-5F, linear},
                          {"colour=1", 1e-5F, linear},
                          {"colour=9", half, linear},
                          {"colour=26", 0x1p-5F, linear},
                          {"colour=67", 0x1p-8F, linear, false},
                          {"colour=11", 1 / 65535.0F, display},
                          {"colour=24", 1 / 1023.0F, display},
                          {"colour=23", 1 / 1023.0F, display},
                          {"colour=28", 1 / 255.0F, display},
                          {"colour=27", 1 / 255.0F, display},
                          {"colour=29", 1 / 255.0F, display, false},
                          {"colour=87", 1 / 255.0F, display, false},
                          {"colour=24 dispatch_flags=4", 1 / 1023.0F, RELUME_ENCODING_PQ},
                          {"colour=10 dispatch_flags=2", half, display},
                          {"dispatch_flags=0 set=Curve=srgb", half, linear},
                          {"set=Curve=shoulder", 2 * half, linear},
                          {"set=Curve=shoulder-max set=ColourStrength=0.5", 2 * half, linear}};
  if (GetParam() == std::string("after"))
    std::erase_if(cases, [](const Case& each) { return !each.can_be_output; });
  std::string script = "width=32 height=24 ";
  for (const Case& each : cases) script += fmt::format("{} frames=1 ", each.script);
  configure(exact + "Placement=" + GetParam());
  play(script);
  for (int number = 0; const Case& each : cases) {
    const Frame found = frame(number);
    const Pixels expected = dumped_pixels("out", ++number);
    float worst = 0;
    for (std::size_t index = 0; index < expected.values.size(); ++index) {
      const std::size_t width = expected.size.width;
      const frame::Rgb error =
          found.shown.values[index / width * found.shown.size.width + index % width] - expected.values[index];
      worst = std::max(worst, std::max(largest(error), -smallest(error)) /
                                  std::max(1.0F, largest(expected.values[index])));
    }
    EXPECT_LE(worst, 1.001F * each.step) << each.script;
    EXPECT_GE(psnr(found.shown, expected), 55) << each.script;
    EXPECT_LT(psnr(found.original, expected), 40) << each.script;
    EXPECT_TRUE(found.keeps_alpha) << each.script;
    EXPECT_EQ(psnr(found.original, dumped_pixels("in", number)), INFINITY) << each.script;
    EXPECT_EQ(dumped_number("encoding", number), each.encoding) << each.script;
  }
}

TEST_F(Frames, GuidesOfEveryFormatWithMarginsAndManyContexts) {
  configure(exact);
  play(
      "margin=5 creates=10 frames=2 motion=10 depth=19 frames=2 motion=16 depth=44 frames=2 depth=53 "
      "frames=2 depth=40 flags=10 frames=2");
  expect_replay_matches(10);
  for (int job = 1; job <= 10; ++job) expect_guides_arrived(job);
  EXPECT_EQ(dumped_number("mv_width", 10), 128);
  EXPECT_THAT(log(), AllOf(HasSubstr("flags 0x0 -> depth inverted 0"),
                           HasSubstr("flags 0xa -> depth inverted 1, display-res MVs 1")));
}

TEST_F(Frames, BackBufferWithoutFsrThroughResizes) {
  configure(exact + "BackBuffer=on");
  play(
      "fsr=none colour=28 frames=2 colour=87 width=80 frames=1 colour=24 frames=1 colour=10 frames=1 "
      "set=SplitView=on frames=1 set=BackBuffer=off frames=1");
  const std::vector<Pixels> expected = replay();
  for (int number = 0; number < 5; ++number)
    EXPECT_GE(psnr(frame(number).shown, expected.at(number)), 45) << number;
  EXPECT_EQ(changes(), "######.");
  const Frame split = frame(5);
  EXPECT_EQ(psnr(split.shown, {{40, 1}, split.original.values}), INFINITY);
  EXPECT_LT(psnr(split.shown, {{41, 1}, split.original.values}), INFINITY);
}

TEST_F(Frames, ZeroCopyInlineThroughFlags) {
  SKIP_WITHOUT_RADEON();
  configure("WaitLimitMs=1000 DumpFrames=1000");
  play("share until=4 logged=spin", real_model);
  expect_right_or_untouched();
  EXPECT_THAT(log(),
              AllOf(HasSubstr("interop: inputs shared (zero-copy), output shared (zero-copy); mode inline"),
                    HasSubstr("zero-copy)\r\n"), HasSubstr("inline: spin used")));
}

TEST_F(Frames, ZeroCopyInlineAtPresent) {
  SKIP_WITHOUT_RADEON();
  for (const bool has_fences : {true, false}) {
    configure("WaitLimitMs=1000 DumpFrames=1000 BackBuffer=on");
    play("share fsr=none colour=28 until=4", real_model + (has_fences ? "" : " GPU_STANDIN_FAULT=fence"));
    expect_right_or_untouched();
    EXPECT_THAT(log(), HasSubstr("mode inline"));
    EXPECT_EQ(count_of(log(), "inline: spin used"), has_fences ? 0 : 1);
  }
}

TEST_F(Frames, InlineThroughHostMemoryWhereNoneIsShared) {
  SKIP_WITHOUT_RADEON();
  const struct {
    const char *script, *fault, *cause;
  } cases[] = {{"", "", "interop: CreateSharedHandle failed 0x80004001"},
               {"share", "import", "interop: hipImportExternalMemory: "},
               {"share", "flags", "the flag self-test failed in shared memory"}};
  for (const auto& [script, fault, cause] : cases) {
    configure("WaitLimitMs=1000 DumpFrames=1000");
    play(fmt::format("{} until=3", script), fmt::format("{} GPU_STANDIN_FAULT={}", real_model, fault));
    expect_right_or_untouched();
    EXPECT_THAT(log(), AllOf(HasSubstr(cause), HasSubstr("inputs copied, output copied; mode inline")));
  }
}

TEST_F(Frames, UntouchedIfNoFlagGetsThroughUnlessAsyncIsChosen) {
  configure("Device=cpu");
  play("deaf 'logged=no flag gets through' frames=5 save=0 set=Mode=async until=1");
  EXPECT_THAT(changes(), ContainsRegex("^\\.+$"));
  EXPECT_EQ(count_of(log(), "mode "), 1) << log();
}

// The frame after a cut can already have the residual of the one that made the cut.
TEST_F(Frames, AsyncLagsByOneJobAndNotAcrossACut) {
  SKIP_WITHOUT_RADEON();
  configure("Mode=async");
  play("share until=3 prompt dynamic=1 until=7");
  EXPECT_THAT(changes(), ContainsRegex("###(\\.\\.)*\\.#.*#{7}$")) << log();
  EXPECT_THAT(log(), HasSubstr("mode async"));
}

// Ten frames go by during one job, which may be the first one's. Of the others, only the last is worth a job.
TEST_F(Frames, AsyncStartsNoJobOnAFrameThatIsAlreadyOld) {
  SKIP_WITHOUT_RADEON();
  configure("Mode=async " + dumping);
  play(
      "share save=0 until=1 pause driver=FAULT=stall save=1 frames=10 driver=FAULT=none save=0 pause "
      "reset frames=1 until=1");
  int jobs_on_old_frames = 0;
  for (const int job : dumped_jobs()) {
    for (int number = 0; number < 9; ++number)
      jobs_on_old_frames += psnr(frame(number).original, dumped_pixels("in", job)) == INFINITY ? 1 : 0;
  }
  EXPECT_LE(jobs_on_old_frames, 1);
  EXPECT_GE(dumped_jobs().size(), 3);
}

TEST_F(Frames, OverlayTakesKeysAndMouseAndSaves) {
  configure(on_cpu + "BackBuffer=on Enabled=off ModelResolution=0.25 Mine=kept");
  // End; down to Intensity and left; a click on Style; up to the first row and Enter; End; Pause.
  play(
      "fsr=none colour=28 width=400 height=560 frames=1 key=35 frames=2 key=40 key=40 key=40 key=40 key=40 "
      "key=37 "
      "frames=1 save=0 mouse=250,256,0 frames=1 mouse=250,256,1 frames=1 mouse=250,256,0 frames=1 "
      "key=38 key=38 key=38 key=38 key=38 key=13 save=1 frames=1 key=35 frames=1 saved=Enabled=on "
      "key=19 frames=2 saved=Enabled=off");
  EXPECT_THAT(changes(), ContainsRegex("^\\..#####\\.$"));
  EXPECT_THAT(read_text(folder / "relume.ini"),
              AllOf(HasSubstr("Intensity=0.95"), HasSubstr("Style=natural"), HasSubstr("Mine=kept")));
}

// White letters are the brightest thing in the panel.
TEST_F(Frames, OverlayIsPaperWhiteInHdr10) {
  make_plug_in();
  configure("Enabled=off");
  play("load=relume.asi fsr=none colour=24 width=200 height=100 frames=1 key=35 frames=3 hdr10 frames=1");
  const auto brightest_grey = [&](int number) {
    const Frame found = frame(number);
    float brightest = 0;
    for (std::size_t index = 0; index < found.shown.values.size(); ++index) {
      const frame::Rgb pixel = found.shown.values[index];
      if (largest(pixel) - smallest(pixel) < 0.005F && pixel.r != found.original.values[index].r) {
        brightest = std::max(brightest, pixel.r);
      }
    }
    return brightest;
  };
  EXPECT_EQ(brightest_grey(3), 1);
  EXPECT_NEAR(brightest_grey(4), 0.58, 0.005);  // 203 cd/m²
}

// Its background is one colour. With the split view, the pass changes that on the right only.
TEST_F(Frames, DearImguisOwnExampleShowsThePassAndTheOverlay) { expect_example_works("imgui_example"); }

}  // namespace
}  // namespace relume::test
