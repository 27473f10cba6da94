#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/geometry.hpp"
#include "model/topology.hpp"

namespace relume {

enum class TensorFormat { e4m3, half };

// A map that passes from one step to another. The features and the head are halves, all others E4M3.
struct Tensor {
  std::string name;  // "features", "block<B>", "pool<B>", "down<B>" or "head"
  TensorFormat format;
  Size grid;
  int channels;
  std::size_t offset = 0;  // in the arena

  [[nodiscard]] std::size_t bytes() const {
    return grid.area() * static_cast<std::size_t>(channels) * (format == TensorFormat::half ? 2 : 1);
  }
};

// Fails unless `bytes` is the tensor's size.
void check_bytes(const Tensor& tensor, std::size_t bytes);

// One block, with its entry and exit. Given its inputs, a step can run by itself.
struct Step {
  Block block;
  Size grid;
  Tensor input;                  // for a merge, the coarser level's map
  std::optional<Tensor> skip;    // for a merge
  Tensor output;                 // the block's map, or the head
  std::optional<Tensor> pooled;  // for Exit::pool and Exit::down: the next level's map, surplus tokens zero
  std::size_t scratch_offset = 0;
};

// A topology at one size: what to run, and where each tensor lies in a single allocation.
// Memory is reused as soon as a tensor is dead, so a run destroys the features.
struct Plan {
  Topology topology;
  Geometry geometry;
  std::vector<Step> steps;
  std::size_t arena_bytes = 0;

  [[nodiscard]] const Tensor& features() const { return steps.front().input; }
  [[nodiscard]] const Tensor& head() const { return steps.back().output; }

  // Keeps every offset. The plan must have been made with a `largest` that holds the image.
  void resize(Size image);
};

// How much arena a back end wants for itself while a step runs.
using ScratchBytes = std::function<std::size_t(const Step&)>;

// With `largest`, each tensor gets the room that it needs at any size up to that.
Plan make_plan(const Topology& topology, Size image, const ScratchBytes& scratch_bytes = {},
               Size largest = {});

}  // namespace relume
