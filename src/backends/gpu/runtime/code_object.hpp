#pragma once

#include <span>
#include <string_view>

#include "backends/gpu/wave/family.hpp"
#include "base/files.hpp"

namespace relume::gpu {

// Every kernel, compiled for one architecture.
struct CodeObject {
  std::string_view architecture;  // "gfx1201", "sm_90"
  Family family;
  Bytes image;
};

// What this build carries. cmake/kernels.cmake writes the definition.
std::span<const CodeObject> embedded_code_objects();

// The one that a chip of this architecture runs best; null if it runs none.
const CodeObject* find_code_object(std::span<const CodeObject> objects, std::string_view architecture);

}  // namespace relume::gpu
