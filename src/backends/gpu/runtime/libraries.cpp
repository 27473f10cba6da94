#include "backends/gpu/runtime/libraries.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <vector>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/utf8.hpp"

namespace relume::gpu {
namespace {

namespace fs = std::filesystem;
using Folders = std::vector<fs::path>;

std::mutex hip_mutex;
std::string chosen_hip;
std::optional<std::string> loaded_hip;  // what was chosen then

std::string or_environment(const std::string& path) {
  const char* named = std::getenv("RELUME_HIP_RUNTIME");
  return path.empty() && named != nullptr ? named : path;
}

#ifdef _WIN32
constexpr const char* cuda_name = "nvcuda.dll";
constexpr std::array hip_names{"amdhip64_7.dll", "amdhip64_6.dll"};
#else
constexpr const char* cuda_name = "libcuda.so.1";
constexpr std::array hip_names{"libamdhip64.so.7", "libamdhip64.so.6"};
#endif

// AMD's packages are not always on the loader's path. In Steam's container their link /opt/rocm dangles, and
// the system's own /usr lies under /run/host.
Folders hip_folders([[maybe_unused]] const fs::path& root) {
  Folders folders;
#ifndef _WIN32
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(root / "opt", ignored)) {
    if (entry.path().filename().string().starts_with("rocm-")) folders.push_back(entry.path() / "lib");
  }
  std::ranges::sort(folders, std::greater{});
  folders.insert(folders.begin(), root / "opt/rocm/lib");
  for (const char* name : {"lib/x86_64-linux-gnu", "lib64", "lib"})
    folders.push_back(root / "run/host/usr" / name);
#endif
  return folders;
}

// The library that the loader's message calls missing, if any.
std::string missing_in(const std::string& reason) {
  const std::size_t end = reason.find(": cannot open shared object file");
  return end == std::string::npos ? "" : reason.substr(0, end);
}

// What it needs and the loader cannot find is loaded from `folders` first.
std::optional<Library> open_with_needs(const std::string& name, const Folders& folders, std::string& reason,
                                       int depth = 0) {
  constexpr int deepest = 8;
  for (std::string last_need;;) {
    if (auto library = Library::open(name, reason)) return library;
    const std::string need = missing_in(reason);
    const auto has_it = [&](const fs::path& folder) {
      std::error_code ignored;
      return folder.is_absolute() && fs::exists(folder / need, ignored);
    };
    if (need.empty() || need == name || need == last_need || depth == deepest) return std::nullopt;
    const auto folder = std::ranges::find_if(folders, has_it);
    if (folder == folders.end() || !open_with_needs((*folder / need).string(), folders, reason, depth + 1))
      return std::nullopt;
    last_need = need;
  }
}

Library open_first(const char* what, const std::vector<std::string>& names, const Folders& folders = {}) {
  std::string told;
  bool one_exists = false;
  for (const std::string& name : names) {
    std::string reason;
    if (auto library = open_with_needs(name, folders, reason)) return *library;
    const bool exists = missing_in(reason) != name;
    if (told.empty() || (exists && !one_exists)) told = reason;
    one_exists |= exists;
  }
  fail(Fault::no_device, "no {} library: {}", what, printable(told));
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

Library find_hip_library(const fs::path& root) {
  const Folders folders = hip_folders(root);
  std::vector<std::string> names(hip_names.begin(), hip_names.end());
  for (const fs::path& folder : folders) {
    for (const char* name : hip_names) names.push_back((folder / name).string());
  }
  return open_first("HIP runtime", names, folders);
}

Library open_library(Api api) {
  if (api == Api::cuda) return open_first("CUDA driver", {cuda_name});
  const std::lock_guard lock(hip_mutex);
#ifndef _WIN32
  setenv("HIP_SKIP_ABORT_ON_GPU_ERROR", "1", 0);  // or a fault of the GPU's would end the game
#endif
  const std::string chosen = or_environment(chosen_hip);
  Folders folders = hip_folders("/");
  folders.insert(folders.begin(), utf8_path(chosen).parent_path());
  const Library library =
      chosen.empty() ? find_hip_library("/") : open_first("HIP runtime", {chosen}, folders);
  loaded_hip = chosen;
  return library;
}

}  // namespace relume::gpu
