#include "backends/host/processor.hpp"

#include <omp.h>

#include <array>

#ifdef _WIN32
#include <windows.h>
#else
#include <unistd.h>
#endif
#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace relume {
namespace {

std::string processor_name() {
  std::string name;
#if defined(__x86_64__)
  std::array<unsigned, 13> text{};  // three leaves of four words, and a terminator
  for (unsigned leaf = 0; leaf < 3; ++leaf) {
    unsigned* words = &text[4 * leaf];
    __get_cpuid(0x80000002U + leaf, words, words + 1, words + 2, words + 3);
  }
  name = reinterpret_cast<const char*>(text.data());
#endif
  name.erase(0, name.find_first_not_of(' '));
  name.erase(name.find_last_not_of(' ') + 1);
  return name.empty() ? "CPU" : name;
}

std::size_t installed_memory() {
#ifdef _WIN32
  MEMORYSTATUSEX status{.dwLength = sizeof status};
  return GlobalMemoryStatusEx(&status) ? status.ullTotalPhys : 0;
#else
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
#endif
}

}  // namespace

DeviceInfo describe_processor(std::string id, std::string architecture) {
  return {.id = std::move(id),
          .name = processor_name(),
          .architecture = std::move(architecture),
          .compute_units = omp_get_max_threads(),
          .memory_bytes = installed_memory()};
}

}  // namespace relume
