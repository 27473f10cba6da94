#include <csignal>

#include "command_line.hpp"
#include "files/console.hpp"
#include "files/process.hpp"
#include "files/resume.hpp"

namespace relume::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

TEST(FramePatterns, AreToldFromOrdinaryNames) {
  using files::FramePattern;
  EXPECT_EQ(FramePattern::of("a/b_####.exr")->with(12), "a/b_0012.exr");
  EXPECT_EQ(FramePattern::of("b%03d_v2.png")->with(1234), "b1234_v2.png");
  EXPECT_EQ(FramePattern::of("%d")->with(7), "7");
  for (const char* name : {"take #1.png", "100%done.png", "50%.png", "a%", "##/a.png"})
    EXPECT_FALSE(FramePattern::of(name)) << name;
  EXPECT_EQ(FramePattern::of("b##.png")->number_in("b07.png"), 7);
  for (const char* name : {"b7.png", "b007.png", "c07.png", "b-7.png"})
    EXPECT_FALSE(FramePattern::of("b##.png")->number_in(name)) << name;
}

TEST(ProgressLine, ShowsTheTimeLeft) {
  EXPECT_EQ(files::progress_line(12, 48, 21.7), "[#####...............] 12/48  1:05 left");
  EXPECT_EQ(files::progress_line(1, 100, 37), "[....................] 1/100  1:01:03 left");
  EXPECT_EQ(files::progress_line(5, 0, 1), "5 frames");
}

// Each task as its input's name: after "+" if it follows the one before, and in brackets if it only warms up.
std::string planned(const TemporaryFolder& folder, const std::string& input,
                    files::EnhanceOptions options = {}) {
  options.inputs = {folder / input};
  std::string text;
  for (const files::Task& task : files::plan_work(options).tasks) {
    const std::string name = task.input.stem();
    text +=
        fmt::format(fmt::runtime(task.output.empty() ? "{}({})" : "{}{}"), task.follows ? "+" : " ", name);
  }
  return text;
}

TEST(Planning, OrdersFramesAndFindsTheGaps) {
  const TemporaryFolder folder;
  for (const char* name : {"a8.png", "a9.png", "a10.png", "a11.png", "a13.png", "b14.png", "a9.enhanced.png",
                           "._a9.png", "notes.txt", "s01_v2.exr", "s02_v2.exr"}) {
    save(folder / name, "");
  }
  EXPECT_EQ(planned(folder, ""), " a8+a9+a10+a11 a13 b14 s01_v2 s02_v2");
  EXPECT_EQ(planned(folder, "a*.png"), " a8+a9+a10+a11 a13");
  EXPECT_EQ(planned(folder, "a%d.png"), " a8+a9+a10+a11 a13");
  EXPECT_EQ(planned(folder, "s##_v2.exr"), " s01_v2+s02_v2");
  EXPECT_EQ(planned(folder, "a*", {.frames = {{11, 13}}, .warmup = 2}), " (a9)+(a10)+a11 a13");
  EXPECT_EQ(planned(folder, "a*", {.frames = {{10, 11}}, .warmup = 0}), " a10+a11");
  EXPECT_EQ(planned(folder, "a*", {.frames = {{13, 99}}}), " a13");
  files::Picture result = scene({2, 2});
  result.metadata.job_mark = files::job_mark({}, false);
  files::write_picture(folder / "a9.enhanced.png", result);
  EXPECT_EQ(planned(folder, "a*", {.resume = true}), " a8+(a9)+a10+a11 a13");
  EXPECT_EQ(planned(folder, "a*", {.warmup = 0, .resume = true}), " a8 a10+a11 a13");
  EXPECT_EQ(failure_of([&] { planned(folder, "a*", {.frames = {{20, 30}}}); }),
            "no input has a frame number from 20 to 30");
}

class Sequence : public CommandLine {
 protected:
  // Writes a frame as Blender would, of a picture that moves two pixels right and one down each frame.
  ExrSpec render(int number, Size size = {40, 24}) {
    ExrSpec part{.size = size};
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        for (int lane = 0; lane < 3; ++lane) {
          const double wave = std::sin(0.7 * (x - 2 * number) + lane) * std::cos(0.9 * (y - number));
          part.channels[fmt::format("View.Combined.{}", "RGB"[lane])].push_back(
              static_cast<float>(0.5 + 0.4 * wave));
        }
        part.channels["View.Vector.X"].push_back(-2);
        part.channels["View.Vector.Y"].push_back(1);
        part.channels["View.Depth.Z"].push_back(number == 2 && x > 20 ? 1e10 : 5);
      }
    }
    save_exr(folder / fmt::format("f{:02}.exr", number), {part});
    return part;
  }
};

TEST_F(Sequence, MotionBringsHistoryUntilAGapOrANewSize) {
  for (const int number : {1, 2, 4}) render(number);
  render(5, {30, 24});
  enhance({"f##.exr", "-o", "all"});
  for (const char* name : {"f02.exr", "f04.exr", "f05.exr"}) enhance({name, "-o", "alone"});
  EXPECT_FALSE(same("all/f02.exr", "alone/f02.exr"));
  EXPECT_TRUE(same("all/f04.exr", "alone/f04.exr"));
  EXPECT_TRUE(same("all/f05.exr", "alone/f05.exr"));

  save(folder / "f03.exr", "spoilt");
  expect_refusal(try_enhance({"f0[2-4].exr", "-o", "spoilt"}), 1, "f03.exr");
  EXPECT_TRUE(same("spoilt/f04.exr", "alone/f04.exr"));
}

TEST_F(Sequence, HistoryOptionsAreHeededAndBlendersSignsAreRight) {
  render(1);
  render(2);
  std::set<std::vector<float>> results;
  const auto error_with = [&](const Words& option) {
    enhance(Words{"f##.exr", "-o", "out_%03d.exr"} + option);
    EXPECT_TRUE(results.insert(values_of(get("out_002.exr"))).second) << testing::PrintToString(option);
    return psnr("out_002.exr", "f02.exr");
  };
  // With the network's own change off, all that is left is the history's misfit.
  const double right = error_with({"--head-scale", "0"});
  EXPECT_GT(right, error_with({"--head-scale", "0", "--motion-scale", "1,1"}) + 20);
  EXPECT_GT(right, error_with({"--head-scale", "0", "--motion-scale=-1,-1"}) + 20);
  for (const Words& option :
       std::vector<Words>{{}, {"--history", "off"}, {"--disocclusion", "on"}, {"--off-screen", "clamp"}}) {
    error_with(option);
  }
}

TEST_F(Sequence, GuidesMayBeSeparateFilesOrOddlyNamedLayers) {
  for (const int number : {1, 2}) {
    ExrSpec all = render(number);
    const auto save_as = [&](const char* name, const std::map<std::string, std::string>& channels) {
      ExrSpec part{.size = all.size};
      for (const auto& [to, from] : channels) part.channels[to] = all.channels.at("View." + from);
      save_exr(folder / fmt::format("{}{}.exr", name, number), {part});
    };
    save_as("colour", {{"R", "Combined.R"}, {"G", "Combined.G"}, {"B", "Combined.B"}});
    save_as("motion", {{"R", "Vector.X"}, {"G", "Vector.Y"}});
    save_as("depth", {{"Y", "Depth.Z"}});
    save_as("odd", {{"R", "Vector.X"},
                    {"G", "Vector.X"},
                    {"B", "Vector.X"},
                    {"lit.R", "Combined.R"},
                    {"lit.G", "Combined.G"},
                    {"lit.B", "Combined.B"},
                    {"mv.x", "Vector.X"},
                    {"mv.y", "Vector.Y"},
                    {"far.Z", "Depth.Z"}});
  }
  const Words common{"--disocclusion", "on", "--format", "png", "-o", "out"};
  enhance(common + Words{"f##.exr"});
  enhance(common + Words{"colour*", "--motion", "motion%d.exr", "--depth", "depth%d.exr"});
  enhance(common + Words{"odd*", "--layer", "lit", "--motion-layer", "mv", "--depth-layer", "far"});
  EXPECT_TRUE(same("out/colour2.png", "out/f02.png"));
  EXPECT_TRUE(same("out/odd2.png", "out/f02.png"));
  expect_refusal(try_enhance({"colour1.exr", "--motion", "none##.exr"}), 1, "none01.exr: cannot read");
}

TEST_F(Sequence, PicturesWithoutMotionStandAloneUnlessTold) {
  put("p1.png", scene({20, 20}));
  put("p2.png", scene({20, 20}));
  enhance({".", "-o", "apart"});
  EXPECT_TRUE(same("apart/p1.png", "apart/p2.png"));
  enhance({".", "-o", "still", "--history", "on"});
  enhance({"p2.png", "-o", "alone", "--history", "on"});
  EXPECT_FALSE(same("still/p2.png", "alone/p2.png"));
}

TEST_F(Sequence, ChunksAndResumedRunsMatchTheWholeRun) {
  for (int number = 1; number <= 4; ++number) render(number);
  enhance({".", "-o", "whole", "--dump", "dumps"});
  EXPECT_EQ(enhance({".", "-o", "parts", "--frames", "3"}).out, "parts/f03.exr\n");
  EXPECT_EQ(enhance({".", "-o", "parts", "--resume"}).out, "parts/f01.exr\nparts/f02.exr\nparts/f04.exr\n");
  for (const std::string& name : listing("whole"))
    EXPECT_EQ(content_of(folder / "parts" / name), content_of(folder / "whole" / name));
  enhance({".", "-o", "cold", "--frames", "3-4", "--warmup", "0"});
  EXPECT_FALSE(same("cold/f03.exr", "whole/f03.exr"));
  enhance({"dumps", "-o", "replay"});
  EXPECT_TRUE(same("replay/dlssnr_meta4.exr", "whole/f04.exr"));
}

TEST_F(Sequence, CtrlCLeavesOnlyWholeFiles) {
  put("p0.png", scene({200, 200}));
  for (int number = 1; number < 500; ++number)
    fs::create_symlink("p0.png", folder / fmt::format("p{}.png", number));
  files::Process job(in_folder(enhance_command({".", "-o", "out"})));
  ASSERT_TRUE(job.read_line());
  kill(job.id(), SIGINT);
  EXPECT_EQ(job.wait(), 128 + SIGINT);
  EXPECT_LT(listing("out").size(), 500);
  for (const std::string& name : listing("out"))
    EXPECT_TRUE(name.starts_with('p') && same("out/" + name, "out/p0.png")) << name;
}

TEST_F(Sequence, AFullDiskStopsTheJob) {
  for (int number = 0; number < 30; ++number) put(fmt::format("p{}.png", number), scene({90, 90}));
  const Outcome outcome = run(Words{"prlimit", "--fsize=1000"} + enhance_command({".", "-o", "out"}));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, testing::HasSubstr("--resume"));
  EXPECT_THAT(listing("out"), ElementsAre());
}

TEST_F(Sequence, TheCourtyardKeepsItsOtherChannels) {
  enhance({data_file("courtyard"), "-o", "out"});
  ExrSpec before = load_exr(data_file("courtyard/courtyard_0002.exr")).at(0);
  const ExrSpec after = load_exr(folder / "out/courtyard_0002.exr").at(0);
  for (const char* channel : {"ViewLayer.Combined.R", "ViewLayer.Combined.G", "ViewLayer.Combined.B"}) {
    EXPECT_FALSE(before.channels[channel] == after.channels.at(channel));
    before.channels[channel] = after.channels.at(channel);
  }
  EXPECT_TRUE(before == after);
}

TEST_F(Sequence, AWarmedUpChunkOfTheCourtyardHasNoSeam) {
  SKIP_UNLESS_FULL_RUN();
  const std::string shot = extra_file("frames/courtyard");
  if (!fs::exists(shot)) GTEST_SKIP() << "needs all eight frames of the courtyard";
  enhance({shot, "-o", "whole_##.png"});
  enhance({shot, "-o", "warm_##.png", "--frames", "8", "--warmup", "5"});
  enhance({shot, "-o", "cold_##.png", "--frames", "8", "--warmup", "0"});
  const double warm = psnr("warm_08.png", "whole_08.png"), cold = psnr("cold_08.png", "whole_08.png");
  std::cout << "at the seam: " << warm << " dB warmed up, " << cold << " dB cold\n";
  EXPECT_GT(warm, std::max(42.0, cold + 6));
}

}  // namespace
}  // namespace relume::test
