// The layer under tests/vulkan/viewer.cpp.
#include <fmt/core.h>
#include <vulkan/vulkan_core.h>

#include <relume/relume.hpp>

#include "fixture.hpp"
#include "screen.hpp"

namespace relume::test {
namespace {

using testing::HasSubstr;

TEST_F(Layer, EnhancesEveryWindowOfEveryDevice) {
  START_DISPLAY();
  view({}, open_scene() + Words{"draw", "1", "device"} + open_scene({50, 70}) + open_scene() +
               Words{"draw", "1", "save", "1", "third"});
  expect_enhanced("third");
  EXPECT_EQ(count_of("summary: 2 of 2 jobs done", log()), 1);
  EXPECT_EQ(count_of("summary: 1 of 1 jobs done", log()), 2);
}

class CopiedBy : public Layer, public testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(, CopiedBy, testing::Values("driver", "shader"),
                         [](const auto& info) { return info.param; });

TEST_P(CopiedBy, FortyResizesLeakNothing) {
  START_DISPLAY();
  const bool by_shader = GetParam() == std::string_view("shader");
  Words steps = open_scene();
  for (int count = 1; count <= 40; ++count) {
    const Size next = count % 10 == 0 ? size : Size{33 + count * 7 % 90, 21 + count * 11 % 70};
    steps = steps + Words{"resize", std::to_string(next.width), std::to_string(next.height)};
    if (count == 10 || count == 40) steps = steps + draw_and_save("frame") + Words{"usage"};
  }
  const std::string out = view({"--set", fmt::format("CopyShader={}", by_shader)}, steps).out;
  expect_enhanced("frame");
  EXPECT_EQ(log().find("a shader copies") != std::string::npos, by_shader) << log();

  struct Usage {
    int kibibytes, files, threads;
  } early{}, late{};
  for (const auto& [usage, at] :
       {std::pair{&early, out.find("usage")}, std::pair{&late, out.rfind("usage")}}) {
    std::string word;
    std::istringstream line(out.substr(at));
    ASSERT_TRUE(line >> word >> usage->kibibytes >> word >> usage->files >> word >> usage->threads) << out;
  }
  EXPECT_LT(late.kibibytes, early.kibibytes + 8192);
  EXPECT_EQ(late.files, early.files);
  EXPECT_EQ(late.threads, early.threads);
}

TEST_F(Layer, KeysToggleThePassAndTheSplitViewWhileTheProgramHasTheFocus) {
  SKIP_WITHOUT("vulkan", "xdotool");
  START_DISPLAY();
  const auto press = [](const std::string& key) {
    return Words{"shell", "xdotool keydown " + key + " sleep 0.4 keyup " + key + " sleep 0.4"};
  };
  const Screen screen(display.c_str());
  const xcb_window_t other = screen.open_window(300, 50, 50);
  const Words point_at_program{"shell", "xdotool mousemove 10 10"};
  const Words focus_other{"shell", "xdotool windowfocus --sync " + std::to_string(other)};
  view({"--set", "SplitKey=F9", "--set", "SplitPosition=1"},
       open_scene() + point_at_program + draw_and_save("first") + press("Pause") + draw_and_save("off") +
           press("Pause") + draw_and_save("on") + press("F9") + draw_and_save("split") + focus_other +
           press("F9") + draw_and_save("unfocused"));
  expect_untouched("off");
  expect_enhanced("on");
  expect_untouched("split");
  expect_untouched("unfocused");
  EXPECT_THAT(content_of(folder / ".config/relume/vulkan_viewer/relume.ini"), HasSubstr("\nSplitView=on"));
}

TEST_F(Offscreen, IsInertUnlessEnabled) {
  const Words steps = Words{viewer()} + open_scene() + draw_and_save("frame");
  under_layer({}, Words{"env", "--unset=RELUME"} + steps);
  expect_untouched("frame");
  under_layer({}, Words{"env", "RELUME_DISABLE=1"} + steps);
  expect_untouched("frame");
  under_layer({}, {viewer()});
  EXPECT_FALSE(std::filesystem::exists(folder / ".local")) << "only a program that shows frames gets a log";
}

TEST_F(Offscreen, SplitViewLeavesTheLeftPartAlone) {
  view({"--split-view"}, open_scene() + draw_and_save("split"));
  view({}, open_scene() + draw_and_save("whole"));
  expect_enhanced("whole");
  std::string expected = content_of(folder / "whole");
  const std::string untouched = content_of(folder / "scene");
  const std::size_t pitch = size.width * 4;
  for (std::size_t row = 0; row < expected.size(); row += pitch)
    expected.replace(row, pitch / 2, untouched, row, pitch / 2);
  EXPECT_TRUE(content_of(folder / "split") == expected);
}

TEST_F(Offscreen, FollowsTheProgramsOwnSettingsAsTheyChange) {
  save(folder / ".config/relume/vulkan_viewer/relume.ini", "Enabled=0");
  view({}, open_scene() + draw_and_save("off") + change_settings("Model=missing") + draw_and_save("missing") +
               change_settings("Enabled=1") + draw_and_save("on") + change_settings("intensity = 0,0") +
               draw_and_save("zero"));
  expect_untouched("off");
  expect_untouched("missing");
  expect_enhanced("on");
  expect_untouched("zero");
}

TEST_F(Offscreen, OptionsOverrideTheFilesEvenWithADefaultValue) {
  save(folder / ".config/relume/vulkan_viewer/relume.ini", "Intensity=0\nModel=missing\n");
  view({"--intensity", "1", "--model", "tiny.safetensors"}, open_scene() + draw_and_save("frame"));
  expect_enhanced("frame");
}

TEST_F(Offscreen, ABadModelOrDeviceLeavesTheProgramItsOwnPicture) {
  save(folder / "cut.safetensors", content_of(folder / "tiny.safetensors").substr(0, 100000));
  const std::pair<Words, std::string> cases[] = {
      {{"--model", "missing.dll"}, "missing.dll"},
      {{"--model", "cut.safetensors"}, "cut.safetensors"},
      {{"--model", "scene.png"}, "scene.png"},
      {{"--device", "vulkan:9"}, "vulkan:9: no such device"},
      {{"--device", "hip", "--set", "HipRuntime=none.so"}, "none.so"}};
  for (const auto& [options, cause] : cases) {
    std::filesystem::remove_all(folder / ".local");
    const Outcome outcome = view(options, open_scene() + draw_and_save("frame", 5));
    expect_untouched("frame");
    EXPECT_THAT(outcome.errors, HasSubstr(cause));
    EXPECT_EQ(outcome.errors.find("relume: "), outcome.errors.rfind("relume: "));
    EXPECT_THAT(log(), HasSubstr(cause));
    EXPECT_THAT(log(), HasSubstr("setup failed; idle\n"));
    EXPECT_THAT(log(), testing::Not(HasSubstr("network job")));
  }
}

TEST_F(Offscreen, PassesOutOfDateResultsOn) {
  environment.emplace_back("VULKAN_STANDIN=offscreen out-of-date");
  EXPECT_THAT(view({}, open_scene() + draw_and_save("frame", 6)).out, HasSubstr("out of date"));
  expect_enhanced("frame");
}

TEST_F(Offscreen, TakesEachFormatAndColourSpace) {
  const std::tuple<VkFormat, VkColorSpaceKHR, relume_format, relume_encoding> cases[] = {
      {VK_FORMAT_R8G8B8A8_SRGB, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR, RELUME_FORMAT_RGBA8,
       RELUME_ENCODING_DISPLAY},
      {VK_FORMAT_A2R10G10B10_UNORM_PACK32, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR, RELUME_FORMAT_BGR10A2,
       RELUME_ENCODING_DISPLAY},
      {VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_COLOR_SPACE_HDR10_ST2084_EXT, RELUME_FORMAT_RGB10A2,
       RELUME_ENCODING_PQ},
      {VK_FORMAT_R16G16B16A16_SFLOAT, VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT, RELUME_FORMAT_RGBA16F,
       RELUME_ENCODING_SCRGB}};
  api::Pass pass(api::Device("cpu"), api::Model::synthesize("tiny", 1));
  relume_settings settings = relume_settings_init();
  settings.head_scale = std::stof(head_scale);
  settings.history = 0;
  pass.configure(settings);

  for (const auto& [vulkan_format, space, format, encoding] : cases) {
    std::string pixels = content_of(folder / "scene");
    if (format == RELUME_FORMAT_RGBA16F) {
      pixels += pixels;
      for (std::size_t high = 1; high < pixels.size(); high += 2) pixels[high] = 0x30 | (pixels[high] & 0xF);
    }
    save(folder / "input", pixels);
    view({}, Words{"open", "96", "64", std::to_string(vulkan_format), std::to_string(space), "input"} +
                 draw_and_save("frame"));

    relume_frame frame = relume_frame_init();
    frame.colour = frame.result = relume_host_image(format, size.width, size.height, pixels.data());
    frame.encoding = encoding;
    pass.run(frame);
    EXPECT_FALSE(pixels == content_of(folder / "input")) << vulkan_format;
    EXPECT_TRUE(pixels == content_of(folder / "frame")) << vulkan_format;

    // As gamescope's layer hands it down.
    if (encoding == RELUME_ENCODING_DISPLAY) continue;
    const std::string word = encoding == RELUME_ENCODING_PQ ? "pq" : "scrgb";
    const Words hidden = Words{"env", "GAMESCOPE_WAYLAND_DISPLAY=gamescope-0", viewer(), "open", "96",
                               "64",  std::to_string(vulkan_format),           "0",      "input"} +
                         draw_and_save("frame");
    under_layer({}, hidden);
    EXPECT_THAT(log(), HasSubstr("set Encoding=" + word));
    under_layer({"--set", "Encoding=" + word}, hidden);
    EXPECT_TRUE(pixels == content_of(folder / "frame")) << word;
  }
}

TEST_F(Offscreen, PassesOverAColourSpaceItDoesNotKnow) {
  view({}, Words{"open", "96", "64", "44", std::to_string(VK_COLOR_SPACE_HDR10_HLG_EXT), "scene"} +
               draw_and_save("unknown") + open_scene() + Words{"draw", "1", "save", "1", "known"});
  expect_untouched("unknown");
  expect_enhanced("known");
  EXPECT_THAT(log(), HasSubstr("unsupported colour space"));
}

}  // namespace
}  // namespace relume::test
