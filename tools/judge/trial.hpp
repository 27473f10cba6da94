#pragma once

#include <memory>
#include <vector>

#include "judge/runner.hpp"
#include "judge/score.hpp"

namespace relume {

// A model at one size, with every tensor as the reference makes it. Any number of devices can be held to it.
struct Trial {
  std::shared_ptr<const Model> model;
  Size image;
  Trace exact;

  [[nodiscard]] Bytes features() const { return exact.at("features"); }
};

// On synthetic weights and features.
Trial make_trial(Device& reference, const Topology& topology, Size image, int seed = 1);

// The test that counts: each step runs from the exact tensors before it, so a fault in one block cannot
// drown in the rounding noise of the others. There is a verdict for each tensor that a step makes.
std::vector<Verdict> judge_segments(Runner& runner, const Trial& trial);

Verdict judge_end_to_end(Runner& runner, const Trial& trial);

}  // namespace relume
