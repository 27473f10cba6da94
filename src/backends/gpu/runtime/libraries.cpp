#include "backends/gpu/runtime/libraries.hpp"

#include <cstdlib>
#include <mutex>
#include <optional>
#include <vector>

#include "base/error.hpp"
#include "base/files.hpp"

namespace relume::gpu {
namespace {

std::mutex hip_mutex;
std::string chosen_hip;
std::optional<std::string> loaded_hip;  // what was chosen then

std::string or_environment(const std::string& path) {
  const char* named = std::getenv("RELUME_HIP_RUNTIME");
  return path.empty() && named != nullptr ? named : path;
}

// Newest first.
std::vector<std::string> library_names(Api api) {
#ifdef _WIN32
  if (api == Api::cuda) return {"nvcuda.dll"};
  return {"amdhip64_7.dll", "amdhip64_6.dll"};
#else
  if (api == Api::cuda) return {"libcuda.so.1"};
  // AMD's own packages do not always put their folder on the loader's path.
  return {"libamdhip64.so.7", "libamdhip64.so.6", "/opt/rocm/lib/libamdhip64.so.7",
          "/opt/rocm/lib/libamdhip64.so.6"};
#endif
}

Library open_first(const char* what, const std::vector<std::string>& names) {
  std::string first_reason;
  for (const std::string& name : names) {
    std::string reason;
    if (auto library = Library::open(name, reason)) return *library;
    if (first_reason.empty()) first_reason = reason;
  }
  fail(Fault::no_device, "no {} library: {}", what, printable(first_reason));
}

}  // namespace

void choose_hip_library(const std::string& path) {
  const std::lock_guard lock(hip_mutex);
  if (loaded_hip && !path.empty() && path != *loaded_hip) {
    fail(Fault::unsupported, "{}: HIP is loaded already, so another library needs a restart",
         printable(path));
  }
  chosen_hip = path;
}

Library open_library(Api api) {
  if (api == Api::cuda) return open_first("CUDA driver", library_names(api));
  const std::lock_guard lock(hip_mutex);
  const std::string chosen = or_environment(chosen_hip);
  const Library library =
      open_first("HIP runtime", chosen.empty() ? library_names(api) : std::vector{chosen});
  loaded_hip = chosen;
  return library;
}

}  // namespace relume::gpu
