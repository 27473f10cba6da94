#include "backends/cpu/stage_rows.hpp"

#include "backends/cpu/stages/rows.hpp"

namespace relume::cpu {

RunRow find_faster_row([[maybe_unused]] std::string_view kernel) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
    for (const StageRow* row = avx2_stage_rows; row->kernel != nullptr; ++row) {
      if (row->kernel == kernel) return row->run;
    }
  }
#endif
  return nullptr;
}

}  // namespace relume::cpu
