#include "backends/gpu/runtime/code_object.hpp"

#include <charconv>

namespace relume::gpu {
namespace {

// 86 for "sm_86"; 0 for a Radeon.
int compute_capability(std::string_view architecture) {
  int number = 0;
  if (architecture.starts_with("sm_")) {
    std::from_chars(architecture.data() + 3, architecture.data() + architecture.size(), number);
  }
  return number;
}

}  // namespace

const CodeObject* find_code_object(std::span<const CodeObject> objects, std::string_view architecture) {
  // A Radeon runs its own code only. An NVIDIA chip also runs that of earlier chips of its major version.
  const int wanted = compute_capability(architecture);
  const CodeObject* best = nullptr;
  int best_offered = 0;
  for (const CodeObject& object : objects) {
    if (object.architecture == architecture) return &object;
    const int offered = compute_capability(object.architecture);
    if (offered / 10 == wanted / 10 && offered < wanted && offered > best_offered) {
      best = &object;
      best_offered = offered;
    }
  }
  return best;
}

}  // namespace relume::gpu
