#include "backends/cpu/amx_access.hpp"

#if defined(__x86_64__) && defined(__linux__)
#include <cpuid.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

namespace relume::cpu {
namespace {

// Of Linux 5.16, whose headers may be missing.
constexpr int get_supported_states = 0x1021;
constexpr int request_state = 0x1023;
constexpr long tile_data_state = 18;

}  // namespace

bool has_amx() {
  constexpr unsigned bf16_and_tiles = 1U << 22 | 1U << 24;
  unsigned unused = 0;
  unsigned features = 0;
  __get_cpuid_count(7, 0, &unused, &unused, &unused, &features);
  std::uint64_t states = 0;
  return (features & bf16_and_tiles) == bf16_and_tiles &&
         syscall(SYS_arch_prctl, get_supported_states, &states) == 0 && (states >> tile_data_state & 1) != 0;
}

bool request_amx() { return syscall(SYS_arch_prctl, request_state, tile_data_state) == 0; }

}  // namespace relume::cpu
#else
bool relume::cpu::has_amx() { return false; }
bool relume::cpu::request_amx() { return false; }
#endif
