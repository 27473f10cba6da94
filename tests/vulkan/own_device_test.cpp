// The layer with the pass recorded on the program's own device.
#include "fixture.hpp"

namespace relume::test {
namespace {

using testing::HasSubstr;

class OwnDevice : public Offscreen {
 protected:
  void SetUp() override {
    Offscreen::SetUp();
    use_own_device();
  }
};

TEST_F(OwnDevice, IsTheDefaultAndFollowsResizesAndSettings) {
  view({}, open_scene({50, 70}) + Words{"draw", "2", "resize", "96", "64"} + draw_and_save("whole", 5) +
               change_settings("SplitView=on\\nSplitPosition=1") + draw_and_save("left"));
  expect_enhanced("whole");
  expect_untouched("left");
  EXPECT_THAT(log(), HasSubstr("the pass is recorded on the program's own device"));
  EXPECT_THAT(log(), HasSubstr("9 of 9 jobs done, 0 host copies"));
}

TEST_F(OwnDevice, DumpsTakeTheOtherRouteForAWhile) {
  view({"--set", "DumpFrames=1", "--set", "DumpFolder=dumps"},
       open_scene() + draw_and_save("dumped") + draw_and_save("recorded"));
  expect_enhanced("dumped");
  expect_enhanced("recorded");
  EXPECT_FALSE(std::filesystem::is_empty(folder / "dumps"));
  EXPECT_THAT(log(), HasSubstr("2 of 2 jobs done, 2 host copies"));
}

// Loading shares the queue with the program's frames, and validation sees two threads in it at once.
TEST_F(OwnDevice, LoadsBesideTheProgramAndRestsIfItIsTooSlow) {
  std::string large;
  for (int copy = 0; copy < 12; ++copy) large += content_of(folder / "scene");
  save(folder / "large", large);
  view({"--mode", "inline", "--set", "WaitLimitMs=50"},
       Words{"open", "384", "192", "44", "0", "large", "await-change"} + draw_and_save("a") +
           draw_and_save("b") + draw_and_save("c") + draw_and_save("last", 2));
  EXPECT_TRUE(content_of(folder / "last") == large);
  EXPECT_THAT(log(), HasSubstr("takes over 50 ms a frame on this GPU"));
}

TEST_F(OwnDevice, AddsItsFeaturesToAChainThatIsNewerThanItsHeadersAndCannotBeWritten) {
  std::erase(environment, "VIEWER_VALIDATE=1");
  environment.emplace_back("VIEWER_QUIRKS=constant-features");
  view({}, open_scene() + draw_and_save("frame"));
  expect_enhanced("frame");
}

}  // namespace
}  // namespace relume::test
