#pragma once

#include <optional>
#include <string_view>

#include "plan/plan.hpp"

// What a step must do at the least, and how long that takes at a device's peak rates.
namespace relume::bench {

struct Cost {
  double multiply_adds = 0;
  double bytes = 0;  // its tensors and weights, each moved once
};

Cost cost_of(const Step& step);

struct Peak {
  double teraflops;  // dense matrix products: FP8 where the chip has it, else FP16
  double gigabytes_per_second;

  [[nodiscard]] double floor_ms(Cost cost) const;
};

// Of the few cards whose rates we know.
std::optional<Peak> peak_of(std::string_view device_name);

}  // namespace relume::bench
