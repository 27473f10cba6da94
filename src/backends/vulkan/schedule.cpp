#include "backends/vulkan/schedule.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace relume::vulkan::compute {
namespace {

// A grouped block has two threads for each channel, and 512 of them take a multiprocessor's registers.
constexpr int channel_threads = 2, filling_threads = 512;

bool has_large_windows(const gpu::Launch& launch) { return launch.threads >= filling_threads / 2; }

const gpu::NetworkArguments& arguments_of(const gpu::Launch& launch) {
  return *static_cast<const gpu::NetworkArguments*>(launch.arguments);
}

bool runs_in_rounds(const gpu::Launch& launch) {
  return has_large_windows(launch) && launch.groups.height == 1 && launch.groups.width <= most_groups;
}

// Blocks at different rows stay apart in one map, and in two that share no memory.
bool keeps_rows_apart(gpu::Map one, gpu::Map other, const gpu::Tiling& grid, int channels) {
  if (one.bytes == nullptr || other.bytes == nullptr) return true;
  if (one.bytes == other.bytes) return one.width == other.width && one.height == other.height;
  if (one.bytes > other.bytes) std::swap(one, other);
  const bool is_coarser = one.width != grid.width || one.height != grid.height;
  return one.bytes + Size{one.width, one.height}.area() * channels * (is_coarser ? 2 : 1) <= other.bytes;
}

// How many of a block's windows lie above all that the one before it has left to do.
int windows_above(const gpu::Launch& launch, const gpu::Launch& launch_before, int done) {
  const gpu::NetworkArguments &block = arguments_of(launch), &before = arguments_of(launch_before);
  const gpu::Tiling &grid = block.tiling, &earlier = before.tiling;
  if (launch.threads != launch_before.threads) return 0;  // of another level
  for (const gpu::Map& map : {block.input, block.skip, block.output, block.pooled}) {
    for (const gpu::Map& other : {before.input, before.skip, before.output, before.pooled}) {
      if (!keeps_rows_apart(map, other, grid, launch.threads / channel_threads)) return 0;
    }
  }
  const int finished_rows = done / earlier.windows_across * window_side - earlier.shift.y;
  return std::max(finished_rows + grid.shift.y, 0) / window_side * grid.windows_across;
}

}  // namespace

Dispatch whole(const gpu::Launch& launch) {
  return {launch.kernel.function, arguments_of(launch), launch.groups};
}

// One multiprocessor is left for prefetching.
Schedule::Schedule(std::span<const gpu::Launch> launches, int multiprocessors)
    : multiprocessors_(std::max(multiprocessors - 1, 1)) {
  dispatches_.reserve(launches.size() + 2 * std::ranges::count_if(launches, has_large_windows));
  Schedule::update(launches);
}

void Schedule::add_windows(Dispatch launch, int first, int end, bool waits) {
  if (first == end) return;
  launch.groups.width = end - first;
  launch.arguments.work.tiles = end;
  if (first > 0) launch.arguments.work.next_bytes = 0;
  launch.waits = waits;
  dispatches_.push_back(launch);
}

bool Schedule::update(std::span<const gpu::Launch> launches) {
  dispatches_.clear();
  int begun = 0;  // windows that ran beside the launch before
  for (auto launch = launches.begin(); launch != launches.end(); ++launch) {
    if (!runs_in_rounds(*launch)) {
      dispatches_.push_back(whole(*launch));
      continue;
    }
    const auto next = launch + 1;
    const int round = multiprocessors_ * filling_threads / launch->threads;
    const int count = launch->groups.width, rest = (count - begun) % round;
    int early = 0;
    if (rest > 0 && next != launches.end() && runs_in_rounds(*next))
      early = std::min({round - rest, next->groups.width, windows_above(*next, *launch, count - rest)});
    const int last_round = early > 0 ? count - rest : count;
    add_windows(whole(*launch), begun, last_round, true);
    add_windows(whole(*launch), last_round, count, true);
    if (early > 0) add_windows(whole(*next), 0, early, false);
    begun = early;
  }
  return true;
}

std::span<const Dispatch> dispatches_of(const gpu::Graph& graph) {
  const auto* schedule = dynamic_cast<const Schedule*>(&graph);
  if (schedule == nullptr) fail(Fault::invalid_argument, "the graph is of another device");
  return schedule->dispatches();
}

}  // namespace relume::vulkan::compute
