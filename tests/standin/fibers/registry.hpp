#pragma once

#include <cstddef>

#include "standin/fibers/group.hpp"

namespace relume::emulation {

// A kernel that was compiled for the CPU. Each one adds itself to a list when the library is loaded.
struct CompiledKernel {
  const char* family;
  const char* name;
  std::size_t argument_bytes;
  KernelBody body;
};

bool register_kernel(const CompiledKernel& kernel);

}  // namespace relume::emulation
