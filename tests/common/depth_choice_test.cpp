#include "common/depth_choice.hpp"

#include <gmock/gmock.h>

namespace relume::hosts {
namespace {

constexpr Size picture{1920, 1080};
const char images[4]{};

DepthPass pass(int image, std::uint64_t work, Size size = picture, bool starts_anew = true) {
  return {
      .image = images + image, .shape = {size}, .starts_anew = starts_anew, .has_colour = true, .work = work};
}

// Plays a frame as a host with one copy for all images would, until the rule has settled.
DepthChoice::Outcome settle(std::vector<DepthPass> frame, int* copies = nullptr) {
  DepthChoice choice;
  DepthChoice::Outcome outcome;
  for (int turn = 0; turn < 2; ++turn) {
    KnownWork known;
    for (DepthPass& each : frame) {
      if (each.starts_anew) known.clear();
      known.in_all += each.work;
      each.copy = outcome.rule.wants(each.work, known) ? images : nullptr;
    }
    outcome = choice.choose(frame, picture, 0);
  }
  if (copies != nullptr) *copies = std::ranges::count(frame, images, &DepthPass::copy);
  return outcome;
}

TEST(DepthChoice, LeavesOutWhatCannotCoverThePicture) {
  EXPECT_EQ(settle({pass(0, 9000, {2048, 2048}), pass(1, 100, {1280, 720}), pass(2, 9000, {240, 135})}).image,
            images + 1);
  EXPECT_EQ(settle({pass(0, 9000, {2048, 2048})}).image, nullptr);
}

TEST(DepthChoice, TakesThePartThatDynamicResolutionDrawsTo) {
  DepthPass scene = pass(0, 1000);
  scene.viewport = {1600, 900};
  EXPECT_EQ(settle({scene}).area, (Size{1600, 900}));
  scene.viewport = {1920, 540};  // one of two players
  EXPECT_EQ(settle({scene}).area, picture);
}

TEST(DepthChoice, KeepsTheSceneThroughAWeaponAndAHud) {
  int copies = 0;
  EXPECT_NE(settle({pass(0, 5000), pass(0, 40, picture, false), pass(0, 900), pass(0, 300)}, &copies).copy,
            nullptr);
  EXPECT_EQ(copies, 2);
}

TEST(DepthChoice, CopiesOnlyAFewOfManyPasses) {
  std::vector frame{pass(0, 90'000)};
  for (int index = 0; index < 40; ++index)
    frame.push_back(pass(0, 300 + index * index * index, picture, false));
  int copies = 0;
  EXPECT_NE(settle(frame, &copies).copy, nullptr);
  EXPECT_EQ(copies, 5);
}

TEST(DepthChoice, StaysWithItsChoiceWhileAnotherLeadsNowAndThen) {
  DepthChoice choice;
  const auto chosen = [&](std::uint64_t other_work, Size other) {
    return choice.choose(std::vector{pass(1, other_work, other), pass(0, 1000)}, picture, 0).image;
  };
  for (int frame = 0; frame < 100; ++frame) {
    ASSERT_EQ(chosen(frame % 10 == 0 ? 500 : 9000, {960, 540}), images);
  }
  for (int frame = 0; frame < 100; ++frame) ASSERT_EQ(chosen(frame % 2 == 0 ? 1300 : 1700, picture), images);
  for (int frame = 0; frame < 20; ++frame) chosen(9000, {960, 540});
  EXPECT_EQ(chosen(9000, {960, 540}), images + 1);
}

TEST(DepthChoice, TakesTheDirectionFromAClearAtTheEndOfTheFrame) {
  DepthPass clear = pass(0, 0);
  clear.direction = RELUME_DEPTH_INVERTED;
  EXPECT_EQ(settle({pass(0, 1000, picture, false), clear}).direction, RELUME_DEPTH_INVERTED);
}

TEST(DepthChoice, SaysWhenThePlayersChoiceIsNotThere) {
  const auto outcome = DepthChoice().choose(std::vector{pass(0, 1000)}, picture, 2);
  EXPECT_EQ(outcome.image, nullptr);
  EXPECT_THAT(outcome.description, testing::HasSubstr("the game draws 1"));
}

}  // namespace
}  // namespace relume::hosts
