#include "plan/plan.hpp"

#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <map>
#include <sstream>

#include "plan/arena.hpp"
#include "support/environment.hpp"

namespace relume {
namespace {

// With a fixed seed, so that every run tries the same cases.
template <class Property>
void expect_property(Property property) {
  rc::detail::TestListenerAdapter silent;
  const auto result =
      rc::detail::checkTestable(property, rc::detail::TestMetadata{}, rc::detail::TestParams{}, silent);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << report.str();
}

int draw(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

struct Extent {
  std::size_t offset;
  std::size_t bytes;

  [[nodiscard]] bool overlaps(Extent other) const {
    return std::max(offset, other.offset) < std::min(offset + bytes, other.offset + other.bytes);
  }
  [[nodiscard]] bool fits(std::size_t arena_bytes) const {
    return offset % arena_alignment == 0 && offset + bytes <= arena_bytes;
  }
};

TEST(Arena, WhatLivesTogetherNeverOverlaps) {
  expect_property([] {
    std::vector<Lifetime> lifetimes(draw(0, 30));
    for (Lifetime& lifetime : lifetimes) {
      const int first = draw(0, 12);
      lifetime = {static_cast<std::size_t>(std::max(0, draw(-300, 3000))), first, first + draw(0, 5)};
    }
    const ArenaLayout layout = plan_arena(lifetimes);
    for (std::size_t a = 0; a < lifetimes.size(); ++a) {
      const Extent extent{layout.offsets.at(a), lifetimes[a].bytes};
      RC_ASSERT(extent.fits(layout.bytes));
      for (std::size_t b = 0; b < a; ++b) {
        const bool together = lifetimes[a].first_step <= lifetimes[b].last_step &&
                              lifetimes[b].first_step <= lifetimes[a].last_step;
        RC_ASSERT_FALSE((together && extent.overlaps({layout.offsets[b], lifetimes[b].bytes})));
      }
    }
  });
}

TEST(Arena, AChainTakesTwoBuffers) {
  const std::vector<Lifetime> chain{{1024, 0, 1}, {1024, 1, 2}, {1024, 2, 3}, {1024, 3, 4}};
  EXPECT_EQ(plan_arena(chain).bytes, 2048U);
}

// Plays a plan through: a write destroys whatever it overlaps, and a read must find its tensor whole.
class Rehearsal {
 public:
  explicit Rehearsal(std::size_t arena_bytes) : arena_bytes_(arena_bytes) {}

  void write(const std::string& name, Extent extent) {
    RC_ASSERT(extent.fits(arena_bytes_));
    std::erase_if(whole_, [&](const auto& entry) { return entry.second.overlaps(extent); });
    whole_[name] = extent;
  }
  void write(const Tensor& tensor) { write(tensor.name, {tensor.offset, tensor.bytes()}); }
  void read(const Tensor& tensor) const { RC_ASSERT(whole_.at(tensor.name).offset == tensor.offset); }

 private:
  std::size_t arena_bytes_;
  std::map<std::string, Extent> whole_;
};

TEST(Plan, NoStepOverwritesWhatIsStillNeeded) {
  expect_property([] {
    Topology topology{.bottom = draw(1, 3)};
    for (int level = draw(1, global_level); level > 0; --level) {
      topology.down.push_back(draw(1, 3));
      topology.up.push_back(draw(1, 3));
    }
    const std::size_t unit = draw(0, 100'000);
    const auto scratch = [&](const Step& step) { return step.block.number % 4 * unit; };
    const Plan plan = make_plan(topology, {draw(1, 1500), draw(1, 1500)}, scratch);

    Rehearsal arena(plan.arena_bytes);
    arena.write(plan.features());
    for (const Step& step : plan.steps) {
      // A step reads and writes at the same time, so the checks come after all its writes.
      arena.write(step.output);
      if (step.pooled) arena.write(*step.pooled);
      arena.write("scratch", {step.scratch_offset, scratch(step)});
      arena.read(step.input);
      arena.read(step.output);
      if (step.skip) arena.read(*step.skip);
      if (step.pooled) arena.read(*step.pooled);
    }
  });
}

TEST(Plan, WiresTheFullNetwork) {
  const Plan plan = make_plan(Topology::full(), {1920, 1080});
  std::string joints;
  for (const Step& step : plan.steps) {
    if (step.skip) joints += step.input.name + "+" + step.skip->name + " ";
    if (step.pooled) joints += plan.steps.at(step.block.number + 1).input.name + " ";
  }
  EXPECT_EQ(joints,
            "pool0 down4 down8 down14 down22 down30 block38+block30 block47+block22 block55+block14 "
            "block61+block8 block65+block4 block69+block0 ");
  EXPECT_EQ(plan.features().bytes(), 1920U * 1152 * 16 * 2);
  EXPECT_EQ(plan.head().bytes(), 1920U * 1152 * 4 * 2);
  // Block 0 needs its features, its map and its pool at once, and no step needs more.
  EXPECT_EQ(plan.arena_bytes, 1920U * 1152 * (32 + 32 + 8));
}

TEST(Plan, RefusesATensorOfTheWrongSize) {
  const Plan plan = make_plan(Topology::tiny(), {16, 16});
  EXPECT_NO_THROW(check_bytes(plan.head(), 2048));
  EXPECT_EQ(test::failure_of([&] { check_bytes(plan.head(), 2047); }),
            "head has 2048 bytes at this size, not 2047");
}

TEST(Plan, ResizedHasTheGridsOfThatSizeInTheRoomOfTheLargest) {
  expect_property([] {
    const Topology topology = draw(0, 1) == 0 ? Topology::small() : Topology::tiny();
    const Size largest{draw(1, 2600), draw(1, 1500)};
    const Geometry room = enclosing_geometry(topology, largest);
    Plan plan = make_plan(topology, largest, {}, largest);
    for (int round = 0; round < 200; ++round) {
      const Size near{std::max(largest.width - draw(0, 130), 1), std::max(largest.height - draw(0, 130), 1)};
      const Geometry geometry = make_geometry(topology, near);
      for (std::size_t level = 0; level < room.levels.size(); ++level) {
        RC_ASSERT(geometry.levels[level].width <= room.levels[level].width);
        RC_ASSERT(geometry.levels[level].height <= room.levels[level].height);
      }
    }
    const Size image{draw(1, largest.width), draw(1, largest.height)};
    plan.resize(image);
    const Plan own = make_plan(topology, image);
    const auto grids = [](const Step& step) {
      return std::array{step.grid, step.input.grid, step.output.grid, step.skip.value_or(Tensor{}).grid,
                        step.pooled.value_or(Tensor{}).grid};
    };
    RC_ASSERT(std::ranges::equal(plan.steps, own.steps, {}, grids, grids));
  });
}

}  // namespace
}  // namespace relume
