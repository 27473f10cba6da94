#pragma once

#include "backends/reference/reference.hpp"

namespace relume::reference {

// Rows of a step's grid that depend on no others: a row of windows, or all of a global block.
struct Band {
  int top;
  int height;
};

// Runs the step on those rows. The pooled map must have been zeroed.
void run_band(const Step& step, const BlockWeights& weights, Band band, std::byte* arena,
              const ReferenceObserver& observer);

}  // namespace relume::reference
