#include <climits>
#include <string>
#include <vector>

#include "model/geometry.hpp"
#include "support/environment.hpp"

namespace relume {
namespace {

using test::failure_of;

struct Stage {
  int level;
  int channels;
  BlockKind kind;
  std::string phases;  // one for each block
  Entry entry;
  Exit exit;
};

void expect_schedule(const Topology& topology, const std::vector<Stage>& stages) {
  const std::vector<Block> blocks = topology.blocks();
  int number = 0;
  for (const Stage& stage : stages) {
    for (std::size_t index = 0; index < stage.phases.size(); ++index, ++number) {
      const Block& block = blocks.at(number);
      EXPECT_EQ(std::tie(block.number, block.level, block.channels, block.kind),
                std::tie(number, stage.level, stage.channels, stage.kind));
      EXPECT_EQ(block.phase, stage.phases[index] - '0') << number;
      EXPECT_EQ(block.entry, index == 0 ? stage.entry : Entry::plain) << number;
      EXPECT_EQ(block.exit, index + 1 == stage.phases.size() ? stage.exit : Exit::plain) << number;
    }
  }
  EXPECT_EQ(std::ssize(blocks), number);
}

TEST(Topology, FullSchedule) {
  using enum BlockKind;
  expect_schedule(Topology::full(), {{0, 32, dense, "0", Entry::lift, Exit::pool},
                                     {1, 32, dense, "0123", Entry::plain, Exit::down},
                                     {2, 64, grouped, "0123", Entry::plain, Exit::down},
                                     {3, 128, grouped, "012301", Entry::plain, Exit::down},
                                     {4, 256, grouped, "01230123", Entry::plain, Exit::down},
                                     {5, 512, split, "01230123", Entry::plain, Exit::down},
                                     {6, 1024, global, "00000000", Entry::plain, Exit::plain},
                                     {5, 512, merge_only, "0", Entry::merge, Exit::plain},
                                     {5, 512, split, "01230123", Entry::plain, Exit::plain},
                                     {4, 256, grouped, "01230123", Entry::merge, Exit::plain},
                                     {3, 128, grouped, "230123", Entry::merge, Exit::plain},
                                     {2, 64, grouped, "0123", Entry::merge, Exit::plain},
                                     {1, 32, dense, "0123", Entry::merge, Exit::plain},
                                     {0, 32, dense, "1", Entry::last_merge, Exit::head}});
}

TEST(Topology, TinySchedule) {
  using enum BlockKind;
  expect_schedule(Topology::tiny(), {{0, 32, dense, "0", Entry::lift, Exit::pool},
                                     {1, 32, dense, "0", Entry::plain, Exit::down},
                                     {2, 64, grouped, "0", Entry::plain, Exit::plain},
                                     {1, 32, dense, "1", Entry::merge, Exit::plain},
                                     {0, 32, dense, "1", Entry::last_merge, Exit::head}});
}

TEST(Topology, SmallPhases) {
  std::string phases;
  for (const Block& block : Topology::small().blocks()) phases += std::to_string(block.phase);
  EXPECT_EQ(phases,
            "0"
            "0101010101"
            "00000000"
            "0"
            "2323232323"
            "1");
}

TEST(Topology, Names) {
  EXPECT_EQ(Topology::full().name(), "full");
  EXPECT_EQ(Topology::small().name(), "small");
  EXPECT_EQ(Topology::tiny().name(), "tiny");
  EXPECT_EQ((Topology{{1, 1}, 2, {1, 1}}.name()), "custom");
}

TEST(Topology, RefusesCountsThatDescribeNoNetwork) {
  const auto refusal = [](const Topology& topology) { return failure_of([&] { (void)topology.blocks(); }); };
  const std::vector<int> seven(7, 1);
  EXPECT_EQ(refusal({{}, 1, {}}), "the topology's deepest level is 0; it must be 1 to 6");
  EXPECT_EQ(refusal({seven, 1, seven}), "the topology's deepest level is 7; it must be 1 to 6");
  EXPECT_EQ(refusal({{1, 1}, 1, {1}}), "the topology has 2 levels on the way down and 1 on the way up");
  for (const Topology& topology : std::vector<Topology>{{{0}, 1, {1}}, {{1}, -1, {1}}, {{1}, 1, {65}}}) {
    EXPECT_EQ(refusal(topology), "each stage of the topology must have 1 to 64 blocks");
  }
}

TEST(Windows, ShiftsAndSlots) {
  std::vector<std::pair<int, int>> shifts;
  for (int phase = 0; phase < 4; ++phase) {
    const Shift shift = Block{.phase = phase}.shift();
    shifts.emplace_back(shift.x, shift.y);
  }
  EXPECT_EQ(shifts, (decltype(shifts){{0, 0}, {4, 4}, {4, 0}, {0, 4}}));
  EXPECT_EQ((std::vector{window_slot(3, 0), window_slot(0, 1), window_slot(4, 0), window_slot(0, 4),
                         window_slot(7, 7)}),
            (std::vector{3, 4, 16, 32, 63}));
}

TEST(Geometry, OfTheDeepNetworks) {
  // The picture, then levels 0 to 6.
  const std::vector<std::vector<Size>> table{
      {{1, 1}, {322, 320}, {164, 160}, {84, 80}, {44, 40}, {24, 20}, {12, 12}, {8, 8}},
      {{16, 16}, {324, 320}, {164, 160}, {84, 80}, {44, 40}, {24, 20}, {12, 12}, {8, 8}},
      {{20, 20}, {336, 320}, {168, 160}, {84, 80}, {44, 40}, {24, 20}, {12, 12}, {8, 8}},
      {{32, 32}, {328, 320}, {164, 160}, {84, 80}, {44, 40}, {24, 20}, {12, 12}, {8, 8}},
      {{33, 33}, {320, 320}, {160, 160}, {80, 80}, {40, 40}, {20, 20}, {12, 12}, {8, 8}},
      {{64, 64}, {336, 320}, {168, 160}, {84, 80}, {44, 40}, {24, 20}, {12, 12}, {8, 8}},
      {{61, 387}, {336, 512}, {168, 256}, {84, 128}, {44, 64}, {24, 32}, {12, 16}, {8, 8}},
      {{128, 128}, {320, 320}, {160, 160}, {80, 80}, {40, 40}, {20, 20}, {12, 12}, {8, 8}},
      {{256, 256}, {320, 320}, {160, 160}, {80, 80}, {40, 40}, {20, 20}, {12, 12}, {8, 8}},
      {{320, 320}, {320, 320}, {160, 160}, {80, 80}, {40, 40}, {20, 20}, {12, 12}, {8, 8}},
      {{512, 512}, {576, 512}, {288, 256}, {144, 128}, {72, 64}, {36, 32}, {20, 16}, {12, 8}},
      {{640, 360}, {640, 384}, {320, 192}, {160, 96}, {80, 48}, {40, 24}, {20, 12}, {12, 8}},
      {{644, 768}, {768, 768}, {384, 384}, {192, 192}, {96, 96}, {48, 48}, {24, 24}, {12, 12}},
      {{768, 768}, {832, 768}, {416, 384}, {208, 192}, {104, 96}, {52, 48}, {28, 24}, {16, 12}},
      {{960, 540}, {960, 576}, {480, 288}, {240, 144}, {120, 72}, {60, 36}, {32, 20}, {16, 12}},
      {{1280, 720}, {1344, 768}, {672, 384}, {336, 192}, {168, 96}, {84, 48}, {44, 24}, {24, 12}},
      {{1707, 961}, {1728, 1024}, {864, 512}, {432, 256}, {216, 128}, {108, 64}, {56, 32}, {28, 16}},
      {{1920, 1080}, {1920, 1152}, {960, 576}, {480, 288}, {240, 144}, {120, 72}, {60, 36}, {32, 20}},
      {{2560, 1440}, {2560, 1472}, {1280, 736}, {640, 368}, {320, 184}, {160, 92}, {80, 48}, {40, 24}},
      {{3440, 1440}, {3456, 1472}, {1728, 736}, {864, 368}, {432, 184}, {216, 92}, {108, 48}, {56, 24}},
      {{3840, 2160}, {3840, 2176}, {1920, 1088}, {960, 544}, {480, 272}, {240, 136}, {120, 68}, {60, 36}},
      {{7680, 4320}, {7744, 4352}, {3872, 2176}, {1936, 1088}, {968, 544}, {484, 272}, {244, 136}, {124, 68}},
  };
  for (const std::vector<Size>& row : table) {
    for (const Topology& topology : {Topology::full(), Topology::small()}) {
      EXPECT_EQ(make_geometry(topology, row[0]).levels, std::vector(row.begin() + 1, row.end()))
          << row[0].width << "x" << row[0].height;
    }
  }
}

TEST(Geometry, OfShallowNetworks) {
  EXPECT_EQ(make_geometry(Topology::tiny(), {1, 17}).levels, (std::vector<Size>{{16, 32}, {8, 16}, {4, 8}}));
  EXPECT_EQ(make_geometry({{1}, 1, {1}}, {3, 16}).field(), (Size{16, 16}));
  const std::vector<int> five(5, 1);
  EXPECT_EQ(make_geometry({five, 1, five}, {1920, 1080}).field(), (Size{1920, 1152}));
}

// The kernels rely on this: a 2x2 pool never straddles the edge, and each token has one below it.
TEST(Geometry, EverySideHalvesEvenly) {
  for (int side = 1; side <= largest_side; ++side) {
    for (const Size image : {Size{side, 256}, Size{1, side}}) {
      const std::vector<Size> levels = make_geometry(Topology::full(), image).levels;
      for (const auto extent : {&Size::width, &Size::height}) {
        ASSERT_GE(levels[0].*extent, image.*extent);
        for (std::size_t level = 1; level < levels.size(); ++level) {
          const int fine = levels[level - 1].*extent;
          const int coarse = levels[level].*extent;
          ASSERT_TRUE(fine % 2 == 0 && coarse % 4 == 0 && 2 * coarse >= fine) << side << ", level " << level;
        }
      }
    }
  }
}

TEST(Geometry, Limits) {
  const auto refusal = [](Size image) { return failure_of([&] { make_geometry(Topology::full(), image); }); };
  EXPECT_EQ(make_geometry(Topology::full(), {16384, 4096}).field(), (Size{16448, 4096}));
  EXPECT_EQ(refusal({0, 5}), "a picture of 0x5 pixels is empty");
  EXPECT_EQ(refusal({5, -1}), "a picture of 5x-1 pixels is empty");
  EXPECT_EQ(refusal({8192, 8193}), "8192x8193 pixels is past the limit of 16384 a side and 67108864 in all");
  EXPECT_TRUE(refusal({1, 16385}).starts_with("1x16385 pixels is past the limit"));
  EXPECT_TRUE(refusal({INT_MAX, INT_MAX}).starts_with("2147483647x2147483647 pixels is past the limit"));
}

}  // namespace
}  // namespace relume
