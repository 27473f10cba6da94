#include <relume/relume.hpp>

#include "command_line.hpp"

namespace relume::test {
namespace {

namespace fs = std::filesystem;
using files::Picture;
using files::Samples;
using testing::ElementsAre;
using testing::HasSubstr;

using Enhance = CommandLine;
using Usage = CommandLine;

TEST_F(Usage, WrongUsageIsStatusTwo) {
  EXPECT_EQ(run({program(), "--version"}).out, fmt::format("relume {}\n", relume_version()));
  EXPECT_THAT(run({program(), "enhance", "--help"}).out, HasSubstr("--side-by-side"));
  EXPECT_EQ(run({program()}).status, 2);
  expect_refusal(run({program(), "polish"}), 2, "polish");
  expect_refusal(try_enhance({}), 2, "INPUT");
  for (const Words& option : std::vector<Words>{{"--intensity", "2.1"},
                                                {"--intensity", "nan"},
                                                {"--tone", "much"},
                                                {"--skin", "-0.5"},
                                                {"--style", "loud"},
                                                {"--device", "cuda:x"},
                                                {"--exposure", "0"},
                                                {"--frames", "9-3"},
                                                {"--frames", "3-"},
                                                {"--size", "0x4"},
                                                {"--model-resolution", "0.2"}}) {
    expect_refusal(try_enhance(Words{"a.png"} + option), 2, option[0]);
  }
  expect_refusal(try_enhance({"a.png", "-o", "b.psd"}), 2, "must end in .png, .jpg, .exr");
  expect_refusal(try_enhance({"a.png", "b.png", "-o", "c.png"}), 2, "2 inputs cannot go to the one file");
  expect_refusal(try_enhance({"a.png", "-o", "c.png", "--format", "jpg"}), 2, "--format");
  expect_refusal(try_enhance({"-"}), 2, "--size");
  EXPECT_TRUE(listing().empty());
}

TEST_F(Enhance, GivesWhatTheLibraryGives) {
  const Picture input = scene({37, 23});
  put("a b.png", input);
  const Outcome outcome = enhance({"a b.png"});
  EXPECT_EQ(outcome.out, "a b.enhanced.png\n");
  EXPECT_EQ(outcome.errors, "");

  const Picture wanted = scene(input.size());
  relume_frame frame = relume_frame_init();
  frame.colour = frame.result = relume_host_image(RELUME_FORMAT_RGBA8, 37, 23, wanted.row(0));
  api::Pass(api::Device("cpu"), api::Model::synthesize("tiny", 1)).run(frame);
  EXPECT_EQ(values_of(get("a b.enhanced.png")), values_of(wanted));
  EXPECT_NE(values_of(input), values_of(wanted));
}

TEST_F(Enhance, KeepsDepthAndAlphaAtAnySize) {
  const std::map<std::string, std::pair<Size, Samples>> cases{{"a.png", {{1, 1}, Samples::u8}},
                                                              {"b.png", {{2, 333}, Samples::u16}},
                                                              {"c.exr", {{17, 1}, Samples::f32}}};
  for (const auto& [name, form] : cases) put(name, scene(form.first, form.second, name != "a.png"));
  enhance({".", "-o", "out"});
  enhance({".", "-o", "untouched", "--intensity", "0"});
  for (const auto& [name, form] : cases) {
    const Picture result = get("out/" + name);
    ASSERT_EQ(std::pair(result.size(), result.samples()), form);
    const auto before = values_of(get(name)), after = values_of(result);
    for (std::size_t at = 3; at < before.size(); at += 4) ASSERT_EQ(after[at], before[at]);
    EXPECT_NE(after, before);
    EXPECT_TRUE(same("untouched/" + name, name));
  }
}

TEST_F(Enhance, EveryControlChangesTheResult) {
  put("a.exr", scene({40, 24}, Samples::f32));
  put("mask.png", scene({5, 3}));
  std::set<std::vector<float>> results;
  for (const Words& option :
       std::vector<Words>{{},
                          {"--intensity", "0.5"},
                          {"--style", "natural"},
                          {"--style", "cinematic"},
                          {"--tone", "0.3"},
                          {"--structure", "2"},
                          {"--skin", "0"},
                          {"--auto-mask", "off"},
                          {"--mask", "mask.png"},
                          {"--tone-channels", "off"},
                          {"--head-scale", "0.01"},
                          {"--model-resolution", "0.5"},
                          {"--exposure", "3"},
                          {"--curve", "srgb"},
                          {"--curve", "shoulder", "--exposure", "2"},
                          {"--curve", "shoulder-max", "--exposure", "2"},
                          {"--curve", "shoulder", "--exposure", "2", "--colour-strength", "0"}}) {
    enhance(Words{"a.exr"} + option);
    EXPECT_TRUE(results.insert(values_of(get("a.enhanced.exr"))).second) << testing::PrintToString(option);
  }
}

TEST_F(Enhance, SideBySideHasTheInputOnTheLeft) {
  put("a.png", scene({9, 1}));
  enhance({"a.png", "-o", "alone.png"});
  enhance({"a.png", "-o", "both.png", "--side-by-side"});
  std::vector<float> wanted = values_of(get("a.png"));
  std::ranges::copy(values_of(get("alone.png")), std::back_inserter(wanted));
  EXPECT_EQ(values_of(get("both.png")), wanted);
}

TEST_F(Enhance, GoesByContentAndConvertsFormats) {
  put("a.jpg", scene({16, 16}));
  fs::copy(folder / "a.jpg", folder / "misnamed.png");
  fs::copy(folder / "a.jpg", folder / "bare");
  EXPECT_EQ(enhance({"misnamed.png", "bare"}).out, "bare.enhanced.jpg\nmisnamed.enhanced.png\n");
  enhance({"a.jpg", "--format", "exr"});
  EXPECT_GT(psnr("a.enhanced.exr", "misnamed.enhanced.png"), 90);
}

TEST_F(Enhance, OnlyAutoChoosesADeviceAndSaysWhich) {
  put("a.png", scene({4, 4}));
  EXPECT_THAT(enhance({"a.png", "--device", "auto"}).errors, testing::ContainsRegex("using (cpu|cuda|hip)"));
  expect_refusal(try_enhance({"a.png", "--device", "hip:99", "-o", "b.png"}), 1, "hip:99");
  EXPECT_FALSE(fs::exists(folder / "b.png"));
}

TEST_F(Enhance, UsesTheBuiltInModel) {
  put("a.png", scene({4, 4}));
  const Outcome outcome = run({program(), "enhance", "a.png", "--device", "cpu"});
  EXPECT_EQ(outcome.out, "a.enhanced.png\n") << outcome.errors;
}

TEST_F(Enhance, ABadFileIsOneLineAndLosesNothing) {
  put("good.png", scene({30, 30}));
  save(folder / "cut.png", content_of(folder / "good.png").substr(0, 100));
  save(folder / "line\nbreak.jpg", "text");
  save(folder / "old.png", "precious");
  expect_refusal(try_enhance({"cut.png", "-o", "old.png", "--device", "auto"}), 1,
                 "cut.png: the file is cut off");
  expect_refusal(try_enhance({"line\nbreak.jpg"}), 1, "line\\x0abreak.jpg: not a picture");
  expect_refusal(try_enhance({"none.png"}), 1, "none.png: cannot read: No such file");
  expect_refusal(try_enhance({"*.exr"}), 1, "*.exr: no file matches");
  expect_refusal(try_enhance({"good.png", "-o", "no/a.png"}), 1, "no/a.png: cannot write: No such file");
  expect_refusal(try_enhance({"good.png", "--mask", "cut.png"}), 1, "cut.png: the file is cut off");
  expect_refusal(run({program(), "enhance", "good.png", "old.png", "--model", "cut.png"}), 1, "cut.png");
  expect_refusal(run(Words{"prlimit", "--fsize=1024"} + enhance_command({"good.png", "-o", "old.png"})), 1,
                 "old.png: cannot write: File too large");
  EXPECT_EQ(content_of(folder / "old.png"), "precious");
  EXPECT_EQ(listing().size(), 4);
}

TEST_F(Enhance, AHeaderThatLiesCostsNoMemory) {
  put("a.jpg", scene({16, 16}));
  std::string file = content_of(folder / "a.jpg");
  save(folder / "a.jpg",
       file.replace(file.find("\xFF\xC0") + 5, 4, std::string("\x20\0\x20\0", 4)));  // 8192 x 8192
  expect_refusal(try_enhance({"a.jpg"}), 1, "a.jpg: bad JPEG");
  EXPECT_LT(peak_memory(enhance_command({"a.jpg"})), 100);
}

TEST_F(Enhance, NeverWritesOverAnInput) {
  put("a.png", scene({4, 4}));
  put("b.png", scene({4, 4}));
  const std::string original = content_of(folder / "a.png");
  fs::create_symlink("a.png", folder / "soft.png");
  fs::create_hard_link(folder / "a.png", folder / "hard.png");
  fs::create_directory_symlink(".", folder / "here");
  for (const char* output :
       {"a.png", "./a.png", "soft.png", "hard.png", "here/a.png", ".", "here", "new/../"}) {
    expect_refusal(try_enhance({"a.png", "-o", output}), 1, "will not write over an input");
  }
  expect_refusal(try_enhance({"b.png", "--mask", "a.png", "-o", "a.png"}), 1, "will not write over an input");
  EXPECT_EQ(content_of(folder / "a.png"), original);
}

TEST_F(Enhance, ABatchGoesOnPastABadFile) {
  for (const char* name : {"a.png", "c.png", "c.jpg"}) put(name, scene({4, 4}));
  save(folder / "b.png", "");
  expect_refusal(try_enhance({"a.png", "b.png", "c.png", "-o", "out/"}), 1, "b.png: the file is empty");
  EXPECT_THAT(listing("out"), ElementsAre("a.png", "c.png"));
  expect_refusal(try_enhance({"c.*", "--format", "exr"}), 1,
                 "c.png: its result, c.enhanced.exr, would replace that of c.jpg");
}

TEST_F(Enhance, ReplaysItsDumps) {
  put("a.png", scene({20, 12}, Samples::u16));
  enhance({"a.png", "--dump", "dumps", "--style", "natural"});
  enhance({"dumps/dlssnr_meta1.json", "-o", "replay.png"});
  EXPECT_TRUE(same("replay.png", "a.enhanced.png"));
  fs::resize_file(folder / "dumps/dlssnr_in1.raw", 10);
  expect_refusal(try_enhance({"dumps"}), 1, "dlssnr_in1.raw");
}

TEST_F(CommandLine, ComparePrintsThreeFigures) {
  Picture picture({1, 1}, Samples::u8);
  for (const auto& [name, code] : {std::pair("black.png", 0), {"white.png", 255}}) {
    std::ranges::fill(picture.pixels<std::uint8_t>(), code);
    put(name, picture);
  }
  EXPECT_EQ(run({program(), "compare", "black.png", "white.png"}).out,
            "psnr       0.00 dB\nssim       0.00010\nmax_error  1\n");
  EXPECT_EQ(run({program(), "compare", "black.png", "black.png", "--json"}).out,
            "{\"psnr\": 999, \"ssim\": 1, \"max_error\": 0}\n");
  put("wide.png", scene({2, 1}));
  expect_refusal(run({program(), "compare", "black.png", "wide.png"}), 1,
                 "black.png and wide.png: the sizes differ");
}

}  // namespace
}  // namespace relume::test
