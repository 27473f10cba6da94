// The modes, and the routes between the program's GPU and the pass.
#include <vulkan/vulkan_core.h>

#include "fixture.hpp"

namespace relume::test {
namespace {

using testing::HasSubstr;

TEST_F(Offscreen, AsyncNeverWaitsForTheProgramsFrame) {
  environment.emplace_back("VULKAN_STANDIN=offscreen waits");
  for (const std::string mode : {"offline", "async"}) {
    const std::string out =
        view({"--mode", mode}, open_scene() + Words{"await-change", "save", "0", "frame", "draw", "1"}).out;
    expect_enhanced("frame");
    EXPECT_EQ(out.find("the layer waited") < out.find("drew 1 frames"), mode == "offline") << out;
  }
}

// Two pictures that differ only in alpha must come out alike, whichever of them the pass saw last.
TEST_F(Offscreen, AsyncGivesAFrameTheChangeToAnEarlierOne) {
  const std::string scene = content_of(folder / "scene");
  std::string halves = scene + scene;
  for (std::size_t high = 1; high < halves.size(); high += 2) halves[high] = 0x30 | (halves[high] & 0xF);
  for (const VkFormat format : {VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_A2B10G10R10_UNORM_PACK32,
                                VK_FORMAT_R16G16B16A16_UNORM, VK_FORMAT_R16G16B16A16_SFLOAT}) {
    const std::size_t pixel_bytes = format >= VK_FORMAT_R16G16B16A16_UNORM ? 8 : 4;
    const auto with_other_alpha = [&](std::string pixels) {
      for (std::size_t last = pixel_bytes - 1; last < pixels.size(); last += pixel_bytes)
        pixels[last] ^= '\x80';
      return pixels;
    };
    save(folder / "first", pixel_bytes == 8 ? halves : scene);
    save(folder / "second", with_other_alpha(content_of(folder / "first")));
    const Words open{"open", "96", "64", std::to_string(format), "0", "first"};
    view({}, open + draw_and_save("own"));
    view({"--mode", "async"}, open + Words{"alternate", "second", "await-change", "save", "0", "one"} +
                                  Words{"await-change", "save", "0", "next"});
    const std::string own = content_of(folder / "own");
    for (const char* frame : {"one", "next"}) {
      const std::string shown = content_of(folder / frame);
      EXPECT_TRUE(shown == own || shown == with_other_alpha(own)) << format;
    }
  }
}

TEST_F(Offscreen, AsyncSharesMemoryWithHip) {
  USE_HIP("offscreen");
  view({"--mode", "async"}, open_scene() + Words{"await-change", "save", "0", "frame"});
  expect_enhanced("frame");
  EXPECT_THAT(log(), HasSubstr("output shared (zero-copy); mode async"));
}

TEST_F(Offscreen, AChangeOfModelImportsNothingAnew) {
  USE_HIP("offscreen");
  std::filesystem::copy_file(folder / "tiny.safetensors", folder / "other.safetensors");
  const Outcome outcome =
      view({}, open_scene() + draw_and_save("first") + change_settings("Model=../../../other.safetensors") +
                   draw_and_save("frame"));
  expect_enhanced("frame");
  EXPECT_EQ(count_of("engine init ok", log()), 2);
  EXPECT_EQ(count_of("exported memory", outcome.out), 1);
}

TEST_F(Offscreen, TriesTheNextFrameAfterAFailedOne) {
  environment.emplace_back("VULKAN_STANDIN=offscreen short-of-memory");
  view({}, open_scene() + draw_and_save("failed") + draw_and_save("next"));
  expect_untouched("failed");
  expect_enhanced("next");
  EXPECT_THAT(log(), HasSubstr("cannot allocate memory for the frame"));
}

TEST_F(Offscreen, ShowsNoResultThatIsNotMarkedComplete) {
  USE_HIP("offscreen semaphores");
  // The job writes its result in good time, and sticks just before its mark.
  view({"--mode", "inline", "--wait-limit-ms", "1000", "--set", "ModelResolution=0.25"},
       open_scene() + await_engine() + Words{"draw", "1", "set", "HIP_STANDIN_SLOW", "set_flag:3000"} +
           draw_and_save("frame"));
  expect_untouched("frame");
  EXPECT_THAT(log(), HasSubstr("longer than the wait limit"));
}

TEST_F(Offscreen, LetsTheProgramEndWhileThePassLoadsOrRuns) {
  std::erase(environment, "VIEWER_VALIDATE=1");  // it has threads of its own at exit
  const Words loading = open_scene({400, 300}) + Words{"draw", "1"};
  const Words running = open_scene({400, 300}) + await_engine() + Words{"draw", "1"};
  for (const Words& steps : {loading, loading + Words{"quit"}, running, running + Words{"quit"}}) {
    std::filesystem::remove_all(folder / ".local");
    view({"--mode", "async"}, steps);
  }
}

TEST_F(Offscreen, SharesMemoryAndSemaphoresWithHip) {
  USE_HIP("offscreen semaphores");
  view({}, open_scene() + draw_and_save("frame", 2));
  expect_enhanced("frame");
  EXPECT_THAT(log(), HasSubstr("output shared (zero-copy); mode offline (ordered by timeline semaphores)"));
  EXPECT_THAT(log(), HasSubstr("2 of 2 jobs done, 0 host copies"));
}

TEST_F(Offscreen, CopiesWhereHipImportsNothing) {
  USE_HIP("offscreen semaphores");
  environment.emplace_back("HIP_STANDIN_FAULT=import");
  view({}, open_scene() + draw_and_save("frame"));
  expect_enhanced("frame");
  EXPECT_THAT(log(), HasSubstr("cannot import the semaphore"));
  EXPECT_THAT(log(), HasSubstr("cannot import the memory"));
  EXPECT_THAT(log(), HasSubstr("(through host memory)"));
}

TEST_F(Offscreen, ALateJobCostsItsFrameNothingButTheWait) {
  for (const char* parts : {"offscreen", "offscreen semaphores"}) {
    USE_HIP(parts);
    std::filesystem::remove_all(folder / ".local");
    environment.emplace_back("HIP_STANDIN_SLOW=frame_features:1500");
    Words steps = open_scene() + await_engine();
    for (int frame = 0; frame < 8; ++frame) steps = steps + draw_and_save(std::to_string(frame));
    view({"--mode", "inline", "--wait-limit-ms", "50"}, steps);
    for (int frame = 0; frame < 8; ++frame) expect_untouched(std::to_string(frame));
    EXPECT_THAT(log(), HasSubstr("longer than the wait limit"));
    EXPECT_THAT(log(), HasSubstr("suspended"));
  }
}

TEST_F(Offscreen, ALostGpuLeavesNoQueueWaiting) {
  USE_HIP("offscreen semaphores");
  view({}, open_scene() + Words{"draw", "1", "shell", "sleep 0.5", "set", "HIP_STANDIN_FAULT", "lost"} +
               draw_and_save("frame", 4));
  expect_untouched("frame");
  EXPECT_THAT(log(), HasSubstr("HIP error 700"));
}

}  // namespace
}  // namespace relume::test
