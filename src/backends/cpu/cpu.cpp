#include "backends/cpu/cpu.hpp"

#include <omp.h>

#include <algorithm>
#include <cstring>

#include "backends/cpu/amx_access.hpp"
#include "backends/cpu/kernels.hpp"
#include "backends/cpu/stage_rows.hpp"
#include "backends/host/host_device.hpp"
#include "backends/host/processor.hpp"
#include "base/error.hpp"

namespace relume {
namespace {

struct InstructionSet {
  std::string_view name;
  const cpu::Kernels* kernels;
  bool (*request)() = [] { return true; };  // put off until a device is opened, as it changes the process
};

std::vector<InstructionSet> supported_sets() {
#if defined(__x86_64__)
  std::vector<InstructionSet> sets;
  const bool avx2 =
      __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
  if (avx2 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw")) {
    sets.push_back({"AVX512", &cpu::avx512_kernels});
    if (__builtin_cpu_supports("avx512bf16")) {
      // Zen issues these dot products as often as FMAs, which doubles its rate. Intel's cores do not.
      sets.insert(__builtin_cpu_is("amd") ? sets.begin() : sets.end(),
                  {"AVX512-BF16", &cpu::avx512_bf16_kernels});
    }
    if (cpu::has_amx()) sets.insert(sets.begin(), {"AMX", &cpu::amx_kernels, cpu::request_amx});
  }
  if (avx2) sets.push_back({"AVX2", &cpu::avx2_kernels});
  if (__builtin_cpu_supports("ssse3")) sets.push_back({"baseline", &cpu::baseline_kernels});
  return sets;
#else
  return {{"baseline", &cpu::baseline_kernels}};
#endif
}

int tiles_of(const Step& step) { return divide_up(static_cast<int>(step.grid.area()), window_tokens); }

// The windows write the rest of the map.
void zero_surplus(const Tensor& pooled, Size filled, std::byte* arena) {
  const std::size_t row_bytes = pooled.bytes() / pooled.grid.height;
  for (int y = 0; y < pooled.grid.height; ++y) {
    const std::size_t filled_bytes = y < filled.height ? filled.width * pooled.channels : 0;
    std::memset(arena + pooled.offset + y * row_bytes + filled_bytes, 0, row_bytes - filled_bytes);
  }
}

class CpuEngine final : public HostEngine {
 public:
  CpuEngine(const cpu::Kernels& kernels, cpu::PackedModel weights)
      : kernels_(kernels), weights_(std::move(weights)) {}

  [[nodiscard]] std::size_t scratch_bytes(const Step& step) const override {
    return step.block.kind == BlockKind::global ? tiles_of(step) * kernels_.tile_bytes
                                                : threads_ * kernels_.workspace_bytes;
  }

  void run(const Step& step, std::byte* arena) const override {
    const cpu::Job job{step, weights_.blocks[step.block.number], arena};
    if (step.pooled) zero_surplus(*step.pooled, {step.grid.width / 2, step.grid.height / 2}, arena);
    step.block.kind == BlockKind::global ? run_global(job) : run_windows(job);
  }

 private:
  void run_windows(const cpu::Job& job) const {
    const Shift shift = job.step.block.shift();
    const int across = divide_up(job.step.grid.width + shift.x, window_side);
    const int windows = across * divide_up(job.step.grid.height + shift.y, window_side);
    const int batch = std::clamp(windows / (64 * threads_), 1, 16);
#pragma omp parallel for schedule(dynamic, batch) num_threads(threads_)
    for (int window = 0; window < windows; ++window) {
      kernels_.run_window(
          job, window % across * window_side - shift.x, window / across * window_side - shift.y,
          job.arena + job.step.scratch_offset + omp_get_thread_num() * kernels_.workspace_bytes);
    }
  }

  // With fixed shares, every stage would wait for the slowest core.
  void run_global(const cpu::Job& job) const {
    const int slices = job.step.block.heads();
    const int tasks = tiles_of(job.step) * slices;
#pragma omp parallel num_threads(threads_)
    for (const cpu::GlobalStage stage : cpu::global_stages) {
#pragma omp for schedule(dynamic, 2)
      for (int task = 0; task < tasks; ++task) {
        kernels_.run_global(job, stage, task / slices, task % slices, job.arena + job.step.scratch_offset);
      }
    }
  }

  const cpu::Kernels& kernels_;
  cpu::PackedModel weights_;
  int threads_ = omp_get_max_threads();
};

}  // namespace

std::vector<std::string> cpu_instruction_sets() {
  std::vector<std::string> names;
  for (const InstructionSet& set : supported_sets()) names.emplace_back(set.name);
  return names;
}

DeviceInfo cpu_device_info() {
  const std::vector<std::string> sets = cpu_instruction_sets();
  DeviceInfo info = describe_processor("cpu", sets.empty() ? "" : sets.front());
  if (sets.empty()) info.unusable = "this processor lacks SSSE3";
  return info;
}

std::shared_ptr<Device> make_cpu_device(std::string_view instruction_set) {
  for (const InstructionSet& set : supported_sets()) {
    if ((instruction_set.empty() || instruction_set == set.name) && set.request()) {
      return cpu::make_device(set.name, *set.kernels);
    }
  }
  fail(Fault::no_device, "cpu: this processor lacks {}",
       printable(instruction_set.empty() ? "SSSE3" : instruction_set));
}

std::shared_ptr<Device> cpu::make_device(std::string_view instruction_set, const Kernels& kernels) {
  return make_host_device(
      describe_processor("cpu", std::string(instruction_set)),
      [&kernels](const std::shared_ptr<const Model>& model, Device& device) {
        return std::make_unique<CpuEngine>(kernels, pack_weights(*model, kernels.panel_shape, device));
      },
      find_faster_row);
}

}  // namespace relume
