#include "common/time_budget.hpp"

#include <gmock/gmock.h>

namespace relume::hosts {
namespace {

using testing::HasSubstr;
using testing::Not;

void play(TimeBudget& budget, int frames, float milliseconds, std::uint32_t width = 1280,
          std::uint32_t height = 800) {
  for (int frame = 0; frame < frames; ++frame)
    budget.count({.model_width = width,
                  .model_height = height,
                  .device_ms = milliseconds,
                  .network_ms = milliseconds - 1});
}

std::string verdict_after(const Settings& settings, int frames, float milliseconds,
                          bool is_recorded = false) {
  TimeBudget budget;
  budget.start(settings, is_recorded);
  play(budget, frames, milliseconds);
  return budget.verdict();
}

TEST(TimeBudget, EndsHalfASecondOfSlowFramesAndOffersWhatFits) {
  EXPECT_EQ(verdict_after({}, 1000, 7.9F), "");
  EXPECT_EQ(verdict_after({}, 12, 40), "");
  EXPECT_THAT(verdict_after({}, 13, 40), HasSubstr("over 8 ms a frame on this GPU (40 ms)"));
  EXPECT_THAT(verdict_after({}, 13, 40), HasSubstr("Model=light should take 6 ms"));
  EXPECT_THAT(verdict_after({}, 13, 40), Not(HasSubstr("p would fit")));
  EXPECT_THAT(verdict_after({}, 3, 190), Not(HasSubstr("Model=light")));
  EXPECT_NE(verdict_after({.mode = RELUME_MODE_ASYNC}, 13, 40), "");

  TimeBudget budget;
  budget.start({}, false);
  play(budget, 20, 32, 3840, 2160);
  EXPECT_THAT(budget.verdict(), HasSubstr("1080p would fit"));
  budget.start({}, false);
  EXPECT_EQ(budget.verdict(), "");
}

TEST(TimeBudget, ForgivesALoadingScreen) {
  TimeBudget budget;
  budget.start({}, true);
  for (int screen = 0; screen < 10; ++screen) {
    play(budget, 2, 400);
    play(budget, 1, 3);
  }
  EXPECT_EQ(budget.verdict(), "");
}

TEST(TimeBudget, LeavesThePlayersChoiceAlone) {
  EXPECT_EQ(verdict_after({.model = "clarity"}, 100, 40, true), "");
  EXPECT_EQ(verdict_after({.device = "cpu"}, 100, 900), "");
  EXPECT_EQ(verdict_after({.mode = RELUME_MODE_OFFLINE}, 100, 900, true), "");
  EXPECT_THAT(verdict_after({.model = "clarity"}, 3, 900, true), HasSubstr("WaitLimitMs"));
}

}  // namespace
}  // namespace relume::hosts
