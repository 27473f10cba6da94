// The order of dispatches for NVIDIA, on the launches of real plans. Nothing runs.
#include "backends/vulkan/schedule.hpp"

#include "backends/gpu/launch/launches.hpp"
#include "compute/fixture.hpp"
#include "model/synthetic.hpp"

namespace relume::test {
namespace {

using compute::Dispatch;

class Schedules : public Compute {
 protected:
  // Eight blocks of 256 channels, from the level above to the level below.
  void plan(Size image) {
    const Topology topology{{1, 1, 1, 1, 8}, 1, {1, 1, 1, 1, 1}};
    const Model model = synthetic_model(topology, 1);
    const auto device = untried(layer_named("nvidia"));
    const Plan plan = make_plan(topology, image);
    arena.reset(new std::byte[plan.arena_bytes]);
    prepared.clear();
    for (const Step& step : plan.steps) {
      if (step.block.channels != 256 || prepared.size() == 8) continue;
      const gpu::LoadedBlock block{
          .kernels = pack_block(device->family(), step.block, model.blocks[step.block.number]).kernels,
          .functions = {{gpu::Part::whole, {}}}};
      prepared.push_back(prepare_launches(*device, step, block, arena.get()).front());
    }
  }

  std::vector<Dispatch> schedule(int multiprocessors) {
    std::vector<gpu::Launch> launches;
    for (gpu::PreparedLaunch& each : prepared) {
      each.launch.kernel.function = &each;
      each.launch.arguments = &each.arguments;
      launches.push_back(each.launch);
    }
    const compute::Schedule made(launches, multiprocessors);
    return {made.dispatches().begin(), made.dispatches().end()};
  }

  std::unique_ptr<std::byte[]> arena;
  std::vector<gpu::PreparedLaunch> prepared;
};

int top_of(const Dispatch& dispatch, int window) {
  return window / dispatch.arguments.tiling.windows_across * window_side - dispatch.arguments.tiling.shift.y;
}

int first_of(const Dispatch& dispatch) { return dispatch.arguments.work.tiles - dispatch.groups.width; }

int rounds_of(std::span<const Dispatch> dispatches, int multiprocessors) {
  std::vector<int> together;
  for (const Dispatch& dispatch : dispatches) {
    if (dispatch.waits) together.push_back(0);
    together.back() += dispatch.groups.width;
  }
  int rounds = 0;
  for (const int windows : together) rounds += divide_up(windows, multiprocessors);
  return rounds;
}

TEST_F(Schedules, EachWindowRunsOnceAndNeverBesideItsRowsOfTheBlockBefore) {
  for (const Size image : {Size{1920, 1080}, {3840, 2160}, {61, 2000}, {2000, 61}}) {
    plan(image);
    for (const int multiprocessors : {1, 3, 46, 132, 1000}) {
      std::map<void*, int> done;
      const Dispatch* before = nullptr;
      for (const std::vector<Dispatch> dispatches = schedule(multiprocessors);
           const Dispatch& dispatch : dispatches) {
        EXPECT_EQ(first_of(dispatch), std::exchange(done[dispatch.pipeline], dispatch.arguments.work.tiles));
        if (!dispatch.waits) {
          ASSERT_TRUE(before != nullptr && before->waits);
          EXPECT_LE(top_of(dispatch, dispatch.arguments.work.tiles - 1) + window_side,
                    top_of(*before, first_of(*before)));
        }
        before = &dispatch;
      }
      for (gpu::PreparedLaunch& each : prepared) EXPECT_EQ(done[&each], each.launch.groups.width);
    }
  }
}

TEST_F(Schedules, BlocksFillEachOthersLastRounds) {
  plan({1920, 1080});
  EXPECT_LE(rounds_of(schedule(132), 132), 11);  // one by one, they take 16
}

TEST_F(Schedules, BlocksWhoseMapsPartlyOverlapTakeTurns) {
  plan({1920, 1080});
  for (std::size_t block = 1; block < prepared.size(); ++block)
    prepared[block].arguments.output.bytes = prepared[block - 1].arguments.input.bytes + 4096;
  EXPECT_EQ(rounds_of(schedule(132), 132), 16);
}

}  // namespace
}  // namespace relume::test
