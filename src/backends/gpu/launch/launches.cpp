#include "backends/gpu/launch/launches.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "backends/gpu/kernels/designs.hpp"

namespace relume::gpu {
namespace {

struct Tiles {
  Tiling tiling;
  int count;
};

Tiles in_reading_order(Size grid) {
  return {{grid.width, grid.height}, divide_up(static_cast<int>(grid.area()), tile_tokens)};
}

// A pool also writes the next level's surplus tokens, so its windows must reach over those too.
Tiles in_windows(Size grid, Shift shift, bool pools) {
  const auto windows = [&](int side, int offset) {
    return divide_up((pools ? round_up(side, window_side) : side) + offset, window_side);
  };
  const int across = windows(grid.width, shift.x);
  return {{grid.width, grid.height, across, std::numeric_limits<std::uint32_t>::max() / across, shift},
          across * windows(grid.height, shift.y)};
}

// Hopper's workgroups stay on their multiprocessor and go round their share of the tiles, in as few and as
// even laps as they can.
int tiles_per_group(const Shape& shape, int tiles, int groups) {
  const int share = divide_up(tiles, groups);
  return shape.resident ? std::min(shape.tiles, share) : divide_up(share, divide_up(share, shape.tiles));
}

Launch make_launch(const Gpu& gpu, const PackedKernel& kernel, Kernel function, int tiles) {
  const bool hopper = gpu.family() == Family::hopper;
  const int columns = kernel.slices / kernel.form.shape.teams_in_group();
  int group_tiles = kernel.form.shape.tiles;
  int groups = divide_up(tiles, group_tiles);
  if (hopper) {
    groups = std::clamp(gpu.info().compute_units / columns, 1, tiles);
    group_tiles = tiles_per_group(kernel.form.shape, tiles, groups);
  }
  return {.kernel = function,
          .groups = {groups, columns},
          .threads = group_tiles * kernel.form.threads_per_tile + kernel.copying_threads,
          .argument_bytes = sizeof(NetworkArguments),
          .starts_early = hopper,
          .paired = kernel.form.shape.paired};
}

// Without an arena, it only finds how much scratch the step takes.
class StepLaunches {
 public:
  StepLaunches(const Gpu& gpu, const Step& step, const LoadedBlock& block, std::byte* arena)
      : gpu_(gpu),
        step_(step),
        block_(block),
        arena_(reinterpret_cast<std::uint8_t*>(arena)),
        input_(map_of(step.input)),
        output_(map_of(step.output)) {
    switch (step_.block.kind) {
      case BlockKind::dense:
      case BlockKind::grouped:
        add(Part::whole, in_windows(step_.grid, step_.block.shift(), step_.pooled.has_value()),
            {.input = input_, .skip = map_of(step_.skip), .output = output_, .pooled = map_of(step_.pooled)});
        break;
      case BlockKind::split: split(); break;
      case BlockKind::global: global(); break;
      case BlockKind::merge_only:
        add(Part::whole, in_windows(step_.grid, {}, false),
            {.input = input_, .skip = map_of(step_.skip), .output = output_, .inputs = step_.input.channels});
        break;
    }
  }

  std::vector<PreparedLaunch> launches;
  std::size_t scratch_bytes = 0;

 private:
  [[nodiscard]] std::uint8_t* address(std::size_t offset) const {
    return arena_ != nullptr ? arena_ + offset : nullptr;
  }

  [[nodiscard]] Map map_of(const std::optional<Tensor>& tensor) const {
    return tensor ? Map{address(tensor->offset), tensor->grid.width, tensor->grid.height} : Map{};
  }

  std::uint8_t* scratch(std::size_t bytes) {
    return address(step_.scratch_offset + std::exchange(scratch_bytes, scratch_bytes + bytes));
  }
  Map scratch_map(Size grid, int channels) {
    return {scratch(grid.area() * channels), grid.width, grid.height};
  }

  [[nodiscard]] const PackedKernel& kernel_for(Part part) const {
    return *std::ranges::find(block_.kernels, part, &PackedKernel::part);
  }

  // A kernel runs on its own weights, unless the arguments bring a stream.
  void add(Part part, const Tiles& tiles, NetworkArguments arguments) {
    const PackedKernel& kernel = kernel_for(part);
    const auto* weights = reinterpret_cast<const std::uint8_t*>(block_.weights);
    if (arguments.work.streams == nullptr)
      arguments.work = {weights + kernel.streams_offset, kernel.stream_bytes};
    arguments.work.tiles = tiles.count;
    arguments.tiling = tiles.tiling;
    arguments.hidden_is_finite = kernel.hidden_is_finite;
    arguments.skip_gains = weights + kernel.gains_offset;
    // The gains of a skip follow the streams.
    const bool has_gains = kernel.gains_offset != 0 && arguments.skip.bytes != nullptr;
    const std::uint32_t gain_bytes = has_gains ? kernel.form.channels * sizeof(Half) : 0;
    launches.push_back({make_launch(gpu_, kernel, block_.functions.at(part), tiles.count), arguments,
                        kernel.slices * (kernel.stream_bytes + gain_bytes)});
  }

  void split() {
    const int channels = step_.block.channels;
    const Tiles in_order = in_reading_order(step_.grid);
    const Map branch = scratch_map(step_.grid, channels);
    const Map y = scratch_map(step_.grid, channels);
    const Map pooled = step_.pooled ? scratch_map(step_.pooled->grid, channels) : Map{};

    add(Part::groups, in_order, {.input = input_, .output = branch});
    add(Part::contract, in_order, {.input = branch, .skip = input_, .output = y, .inputs = channels});
    add(Part::attention, in_windows(step_.grid, step_.block.shift(), false), {.input = y, .output = branch});
    add(Part::output, step_.pooled ? in_windows(step_.grid, {}, true) : in_order,
        {.input = branch, .skip = y, .output = output_, .pooled = pooled, .inputs = channels});
    if (step_.pooled)
      add(Part::down, in_reading_order(step_.pooled->grid),
          {.input = pooled, .output = map_of(step_.pooled), .inputs = channels});
  }

  void global() {
    const int channels = step_.block.channels;
    const Tiles tiles = in_reading_order(step_.grid);
    const Map hidden = scratch_map(step_.grid, 4 * channels);
    const Map y = scratch_map(step_.grid, channels);
    const Map queries = scratch_map(step_.grid, channels);
    const Map attended = hidden;
    const int tile_bytes = kernel_for(Part::attention).page_bytes / key_tiles_in_page(gpu_.family());
    const auto head_bytes = static_cast<std::uint32_t>(tiles.count * tile_bytes);
    std::uint8_t* keys_and_values = scratch(std::size_t{head_bytes} * step_.block.heads());

    add(Part::expand, tiles, {.input = input_, .output = hidden, .inputs = channels, .activates = true});
    add(Part::contract, tiles, {.input = hidden, .skip = input_, .output = y, .inputs = 4 * channels});
    add(Part::heads, tiles, {.input = y, .output = queries, .keys_and_values = keys_and_values});
    add(Part::attention, tiles,
        {.work = {keys_and_values, head_bytes}, .input = queries, .output = attended});
    add(Part::output, tiles, {.input = attended, .skip = y, .output = output_, .inputs = channels});
  }

  const Gpu& gpu_;
  const Step& step_;
  const LoadedBlock& block_;
  std::uint8_t* arena_;
  Map input_;
  Map output_;
};

}  // namespace

std::size_t scratch_bytes(const Gpu& gpu, const Step& step, const LoadedBlock& block) {
  return StepLaunches(gpu, step, block, nullptr).scratch_bytes;
}

std::vector<PreparedLaunch> prepare_launches(const Gpu& gpu, const Step& step, const LoadedBlock& block,
                                             std::byte* arena) {
  return StepLaunches(gpu, step, block, arena).launches;
}

void link(PreparedLaunch& launch, const PreparedLaunch& next) {
  const auto groups = static_cast<std::uint32_t>(launch.launch.groups.area());
  Work& work = launch.arguments.work;
  work.next_streams = next.arguments.work.streams;
  work.next_bytes = next.weight_bytes;
  work.next_share = round_up(divide_up(next.weight_bytes, groups), 256U);
}

}  // namespace relume::gpu
