#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "judge/score.hpp"
#include "plan/device.hpp"

// Synthetic weights leave some faults within the rounding noise, and never reach some corners. A probe runs
// every kind of block by itself on weights and inputs that are made to show one such fault.
namespace relume {

enum class Probe {
  tau,           // a head takes the temperature of another
  saturation,    // activations near 10^4 do not end as 448
  zero_vectors,  // a query or key of length zero gives NaN
  nan_weights,   // E4M3's NaN codes in a weight do not count as zero
};

inline constexpr std::array all_probes{Probe::tau, Probe::saturation, Probe::zero_vectors,
                                       Probe::nan_weights};

std::string_view name_of(Probe probe);

struct ProbeVerdict {
  Block block;
  Verdict verdict;  // by the marks for a segment
};

std::vector<ProbeVerdict> run_probe(Probe probe, Device& device, Device& reference);

}  // namespace relume
