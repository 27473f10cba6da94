// The panel, the notices and the split view's line.
#include <vulkan/vulkan_core.h>

#include "fixture.hpp"
#include "frame/rgb.hpp"
#include "overlay/notices.hpp"

namespace relume::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

constexpr Size screen{480, 400};

Words press(const std::string& key) {
  return Words{"shell", "xdotool keydown " + key + " sleep 0.15 keyup " + key + " sleep 0.15", "draw", "2"};
}

class Overlay : public Layer {
 protected:
  Words open_black(VkFormat format = VK_FORMAT_B8G8R8A8_UNORM,
                   VkColorSpaceKHR space = VK_COLOR_SPACE_SRGB_NONLINEAR_KHR) {
    save(folder / "black", std::string(8 * screen.area(), '\0'));
    return {"open",
            std::to_string(screen.width),
            std::to_string(screen.height),
            std::to_string(format),
            std::to_string(space),
            "black"};
  }

  template <class Pixel = std::uint32_t>
  Pixel pixel(const std::string& frame, int x, int y) {
    Pixel value{};
    content_of(folder / frame)
        .copy(reinterpret_cast<char*>(&value), sizeof value, sizeof value * (y * screen.width + x));
    return value;
  }

  bool is_black(const std::string& frame) {
    const std::string bytes = content_of(folder / frame);
    for (std::size_t at = 0; at < bytes.size(); ++at) {
      if (at % 4 != 3 && bytes[at] != 0) return false;
    }
    return true;
  }
};

TEST_F(Overlay, KeysAndTheMouseChangeSettingsThatAreSaved) {
  SKIP_WITHOUT("vulkan", "xdotool");
  START_DISPLAY();
  save(folder / ".config/relume/vulkan_viewer/relume.ini", "Enabled=off\n");
  const Words click_on_mode{"shell", "xdotool mousemove 260 71 sleep 0.1", "draw", "2",
                            "shell", "xdotool mousedown 1 sleep 0.1",      "draw", "1",
                            "shell", "xdotool mouseup 1 sleep 0.1",        "draw", "2"};
  view({}, open_black() + Words{"shell", "xdotool mousemove 450 380"} + draw_and_save("closed") +
               press("Down") + press("End") + draw_and_save("open") + press("Down") + press("Down") +
               press("Down") + press("Left") + click_on_mode + press("End") + draw_and_save("closed again") +
               Words{"shell", "sleep 0.4"});
  EXPECT_TRUE(is_black("closed"));
  EXPECT_FALSE(is_black("open"));
  EXPECT_EQ(pixel("open", 420, 100) & 0xFFFFFF, 0U) << "beside the panel";
  EXPECT_NE(pixel("open", 20, 100) & 0xFFFFFF, 0U);
  EXPECT_EQ(pixel("closed again", 20, 100) & 0xFFFFFF, 0U);
  EXPECT_THAT(content_of(folder / ".config/relume/vulkan_viewer/relume.ini"),
              testing::AllOf(HasSubstr("\nIntensity=0.95"), HasSubstr("\nMode=inline")));
}

// The line is white and the notice's ground nearly black, whatever codes that takes.
TEST_F(Overlay, IsRightInEachColourSpace) {
  environment.emplace_back("VULKAN_STANDIN=offscreen");
  const auto show = [&](VkFormat format, VkColorSpaceKHR space) {
    view({"--mode", "inline", "--model", "missing", "--split-view", "--set", "SplitPosition=0.9"},
         open_black(format, space) +
             Words{"draw", "1", "shell",
                   "until grep -q 'setup failed' .local/state/relume/*/relume.log; do sleep 0.05; done",
                   "draw", "1", "shell", "sleep 0.6"} +
             draw_and_save("frame"));
    std::filesystem::remove_all(folder / ".local");
  };
  for (const VkFormat format : {VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_B8G8R8A8_SRGB}) {
    show(format, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR);
    EXPECT_EQ(pixel("frame", 432, 300), 0xFFFFFFFF);
    EXPECT_NEAR(pixel("frame", 15, 15) & 0xFF, 14, 2);
    EXPECT_EQ(pixel("frame", 200, 300), 0U);
  }
  show(VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_COLOR_SPACE_HDR10_ST2084_EXT);
  EXPECT_NEAR(pixel("frame", 432, 300) & 0x3FF, 594, 2) << "203 cd/m2";
  show(VK_FORMAT_R16G16B16A16_SFLOAT, VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT);
  EXPECT_EQ(pixel<frame::Half4>("frame", 432, 300).rgb().g, 1);
  EXPECT_NEAR(pixel<frame::Half4>("frame", 15, 15).rgb().g, 0.004, 0.001);
}

TEST_F(Overlay, StaysOutOfRecordingsAndCanBeDeclined) {
  environment.emplace_back("VULKAN_STANDIN=offscreen");
  for (const auto& [setting, shows] :
       {std::pair{"Mode=inline", true}, {"Mode=offline", false}, {"Notices=off", false}}) {
    view({"--set", "Enabled=off", "--set", "Mode=inline", "--set", setting},
         open_black() + draw_and_save("frame"));
    EXPECT_EQ(!is_black("frame"), shows) << setting;
  }
}

TEST(Notices, SayWhatChangedForAWhileButNotEverySkippedFrame) {
  overlay::Notices notices;
  hosts::Settings settings;
  auto now = std::chrono::steady_clock::now();
  const auto after = [&](auto time, const char* idle_reason = "") {
    return notices.at(now += time, settings, {idle_reason});
  };
  EXPECT_EQ(after(0s), "relume is on (End: menu)");
  EXPECT_EQ(after(4s), "");
  EXPECT_EQ(after(20ms, "the latest frame was late"), "");
  EXPECT_EQ(after(20ms), "");
  EXPECT_EQ(after(20ms, "suspended"), "");
  EXPECT_EQ(after(1s, "suspended"), "relume: suspended");
  EXPECT_EQ(after(9s, "suspended"), "");
  settings.enabled = false;
  EXPECT_EQ(after(20ms, "the pass is switched off"), "relume is off (Pause: on)");
}

}  // namespace
}  // namespace relume::test
