#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "standin/fibers/group.hpp"

namespace relume::standin {

// What the real code object says about a kernel, and the same kernel compiled for the CPU.
struct Function {
  std::string name;
  int device;
  std::size_t argument_bytes;
  int threads;
  std::size_t shared_bytes;
  emulation::KernelBody body;
};

using Module = std::map<std::string, Function>;

// Fails as the real runtime does if the image is not a code object for this chip.
Module read_module(const void* image, int device, const std::string& architecture);

}  // namespace relume::standin
