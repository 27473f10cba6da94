// What else shares the process with the layer: gamescope, newer Vulkan, and other makers' drivers.
#include <fmt/core.h>
#include <vulkan/vulkan_core.h>

#include "fixture.hpp"

namespace relume::test {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST_F(Offscreen, StaysOutOfGamescopeItself) {
  environment.emplace_back("VIEWER_QUIRKS=gamescope");
  view({}, open_scene() + draw_and_save("frame"));
  expect_untouched("frame");
}

TEST_F(Offscreen, DropsDamageRectanglesAnywhereInTheChain) {
  environment.emplace_back("VIEWER_QUIRKS=damage");
  EXPECT_THAT(view({}, open_scene() + draw_and_save("frame")).out,
              HasSubstr(fmt::format("present with {} {}\n", int{VK_STRUCTURE_TYPE_PRESENT_ID_KHR},
                                    int{VK_STRUCTURE_TYPE_PRESENT_TIMES_INFO_GOOGLE})));
  expect_enhanced("frame");
}

TEST_F(Offscreen, PassesOverASwapchainWhoseUsageItCannotWiden) {
  environment.emplace_back("VIEWER_QUIRKS=extended-flags");
  view({}, open_scene() + draw_and_save("frame"));
  expect_untouched("frame");
  EXPECT_THAT(log(), HasSubstr("its images cannot be copied"));
}

TEST_F(Offscreen, NeitherLoadsNorBlamesHipForAnotherMakersGpu) {
  use_own_device();
  USE_HIP("");
  const Words steps = open_scene() + Words{"draw", "1", "shell", "cat /proc/$PPID/maps"};
  environment = environment + Words{"VULKAN_STANDIN=offscreen nvidia", "CUDA_VISIBLE_DEVICES="};
  for (const char* device : {"auto", "cuda"}) {
    EXPECT_EQ(count_of("libamdhip64", view({"--device", device}, steps).out), 0) << device;
  }
  EXPECT_THAT(log(), testing::AllOf(HasSubstr("env: CUDA: no usable device"), Not(HasSubstr("HIP"))));
  EXPECT_GT(count_of("libamdhip64", view({"--device", "hip"}, steps).out), 0);
}

}  // namespace
}  // namespace relume::test
