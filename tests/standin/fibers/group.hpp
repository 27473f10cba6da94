#pragma once

#include <cstddef>
#include <string>

#include "base/size.hpp"

namespace relume::emulation {

// Each wave runs on its own up to the next barrier, so a missing barrier shows in one order or the other.
enum class WaveOrder { forward, reverse, shuffled };

using KernelBody = void (*)(const void* arguments);

struct Grid {
  KernelBody body;
  const void* arguments;
  Size groups;
  int threads;
  std::size_t shared_bytes;
  WaveOrder order;
};

// Runs the groups on all cores, one fiber a lane. Returns what a kernel did that a GPU does not allow, if
// any.
std::string run_grid(const Grid& grid);

}  // namespace relume::emulation
