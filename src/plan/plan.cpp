#include "plan/plan.hpp"

#include <map>

#include "base/error.hpp"
#include "plan/arena.hpp"

namespace relume {
namespace {

std::vector<Step> make_steps(const Topology& topology, const Geometry& geometry) {
  std::vector<Step> steps;
  std::vector<Tensor> skips;
  Tensor current{"features", TensorFormat::half, geometry.field(), feature_lanes};
  for (const Block& block : topology.blocks()) {
    Step step{.block = block, .grid = geometry.levels[block.level], .input = current};
    if (block.entry == Entry::merge || block.entry == Entry::last_merge) {
      step.skip = skips.back();
      skips.pop_back();
    }
    step.output = block.exit == Exit::head ? Tensor{"head", TensorFormat::half, step.grid, head_channels}
                                           : Tensor{fmt::format("block{}", block.number), TensorFormat::e4m3,
                                                    step.grid, block.channels};
    if (block.exit == Exit::pool || block.exit == Exit::down) {
      step.pooled =
          Tensor{fmt::format("{}{}", block.exit == Exit::pool ? "pool" : "down", block.number),
                 TensorFormat::e4m3, geometry.levels[block.level + 1], channels_of_level(block.level + 1)};
      skips.push_back(step.output);
    }
    current = step.pooled.value_or(step.output);
    steps.push_back(std::move(step));
  }
  return steps;
}

std::vector<Tensor*> tensors_of(Step& step) {
  std::vector<Tensor*> tensors{&step.input, &step.output};
  if (step.skip) tensors.push_back(&*step.skip);
  if (step.pooled) tensors.push_back(&*step.pooled);
  return tensors;
}

}  // namespace

void check_bytes(const Tensor& tensor, std::size_t bytes) {
  if (bytes != tensor.bytes()) {
    fail(Fault::invalid_argument, "{} has {} bytes at this size, not {}", tensor.name, tensor.bytes(), bytes);
  }
}

void Plan::resize(Size image) {
  geometry = make_geometry(topology, image);
  for (Step& step : steps) {
    const std::vector<Size>& levels = geometry.levels;
    const int level = step.block.level;
    step.grid = step.output.grid = levels[level];
    step.input.grid = levels[step.skip ? level + 1 : level];
    if (step.skip) step.skip->grid = levels[level];
    if (step.pooled) step.pooled->grid = levels[level + 1];
  }
}

Plan make_plan(const Topology& topology, Size image, const ScratchBytes& scratch_bytes, Size largest) {
  const bool resizes = largest.area() != 0;
  Plan plan{topology, resizes ? enclosing_geometry(topology, largest) : make_geometry(topology, image)};
  plan.steps = make_steps(topology, plan.geometry);

  // Lifetimes start with one scratch area for each step, so that a block's number indexes its own.
  std::vector<Lifetime> lifetimes;
  lifetimes.reserve(plan.steps.size());
  for (const Step& step : plan.steps) {
    lifetimes.push_back({scratch_bytes ? scratch_bytes(step) : 0, step.block.number, step.block.number});
  }
  std::map<std::string, std::size_t> lifetime_of;
  for (Step& step : plan.steps) {
    for (const Tensor* tensor : tensors_of(step)) {
      const auto [entry, is_new] = lifetime_of.emplace(tensor->name, lifetimes.size());
      if (is_new) lifetimes.push_back({tensor->bytes(), step.block.number, 0});
      lifetimes[entry->second].last_step = step.block.number;
    }
  }

  const ArenaLayout layout = plan_arena(lifetimes);
  for (Step& step : plan.steps) {
    step.scratch_offset = layout.offsets[step.block.number];
    for (Tensor* tensor : tensors_of(step)) tensor->offset = layout.offsets[lifetime_of[tensor->name]];
  }
  plan.arena_bytes = layout.bytes;
  if (resizes) plan.resize(image);
  return plan;
}

}  // namespace relume
