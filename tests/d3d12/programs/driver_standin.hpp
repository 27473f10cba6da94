// What the stand-ins for drivers are told, through the environment.
//
//   GPU_STANDIN_ARCH     the chips, "gfx1036,gfx1201". Vulkan has as many GPUs
//   GPU_STANDIN_LUID     "INDEX LUID": which of them is the game's GPU. The game sets it
//   GPU_STANDIN_MODEL    HIP's model; without it the head is a constant
//   GPU_STANDIN_SLOW     "MILLISECONDS N": every Nth job takes so much longer
//   GPU_STANDIN_FAULT    "launch", "import", "fence": those calls of HIP's fail; "submit": that of Vulkan's;
//                        "flags": HIP's uploads never reach shared memory; "mute": kernels write nothing;
//                        "stall": set-up and jobs wait until the fault is taken away
#pragma once

#include <fmt/core.h>
#include <windows.h>

#include <atomic>
#include <sstream>
#include <string>
#include <vector>

namespace relume::test::driver {

// Like some real drivers, they never free an import.
inline std::atomic<long long> allocations, imports, imported_bytes;
inline std::atomic<long long> jobs;  // that began while GPU_STANDIN_SLOW was set

inline std::string setting(const char* name) {
  char text[1024] = {};
  GetEnvironmentVariableA(name, text, sizeof text);
  return text;
}

inline bool plays(std::string_view fault) { return setting("GPU_STANDIN_FAULT") == fault; }

inline std::pair<long long, long long> two_numbers(const char* name) {
  std::pair<long long, long long> numbers{-1, 1};
  std::istringstream(setting(name)) >> numbers.first >> numbers.second;
  return numbers;
}

inline std::vector<std::string> architectures() {
  std::vector<std::string> names;
  std::istringstream list(setting("GPU_STANDIN_ARCH"));
  for (std::string name; std::getline(list, name, ',');) names.push_back(name);
  return names;
}

inline bool is_games(int gpu) { return gpu == two_numbers("GPU_STANDIN_LUID").first; }

inline long long luid_of(int gpu) {
  return two_numbers("GPU_STANDIN_LUID").second + (is_games(gpu) ? 0 : 1 + gpu);
}

inline void stall() {
  while (plays("stall")) Sleep(10);
}

inline void delay_job() {
  stall();
  if (const auto [delay, period] = two_numbers("GPU_STANDIN_SLOW"); delay > 0 && ++jobs % period == 0)
    Sleep(delay);
}

// A shared handle is a file mapping that holds a pointer.
inline void* pointer_in(HANDLE handle) {
  auto** view = static_cast<void**>(MapViewOfFile(handle, FILE_MAP_READ, 0, 0, 0));
  return view != nullptr ? *view : nullptr;
}

inline void print_counters() {
  fmt::print(" allocations {} imports {} imported_bytes {} jobs {}", allocations.load(), imports.load(),
             imported_bytes.load(), jobs.load());
  std::fflush(stdout);
}

}  // namespace relume::test::driver
