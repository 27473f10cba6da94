// The processor's peak rate of multiply-accumulates, and the CPU back end's beside it, on OMP_NUM_THREADS.
#include <benchmark/benchmark.h>
#include <omp.h>

#include <algorithm>
#include <string>

#include "backends/cpu/cpu.hpp"
#include "model/synthetic.hpp"

#if defined(__x86_64__)
#include <immintrin.h>

#include "backends/cpu/amx_access.hpp"
#include "backends/cpu/simd/amx.hpp"
#endif

namespace relume {
namespace {

constexpr int chains = 12;  // independent sums, more than any core's latency times its FMA units
constexpr int rounds = 1 << 22;

benchmark::Counter rate_of(double multiply_accumulates) {
  return {multiply_accumulates, benchmark::Counter::kIsIterationInvariantRate};
}

#if defined(__x86_64__)
// The empty asm statements keep the compiler from merging the chains or folding the operands.
#define RELUME_PEAK(name, isa, Vector, step)            \
  [[gnu::target(isa)]] void name() {                    \
    Vector x{};                                         \
    Vector sums[chains]{};                              \
    asm volatile("" : "+v"(x));                         \
    for (int round = 0; round < rounds; ++round) {      \
      _Pragma("GCC unroll 12") for (auto& sum : sums) { \
        sum = step;                                     \
        asm volatile("" : "+v"(sum));                   \
      }                                                 \
    }                                                   \
  }

RELUME_PEAK(fma_256, "avx2,fma", __m256, _mm256_fmadd_ps(x, x, sum))
RELUME_PEAK(fma_512, "avx512f", __m512, _mm512_fmadd_ps(x, x, sum))
RELUME_PEAK(bf16_512, "avx512bf16", __m512,
            _mm512_dpbf16_ps(sum, reinterpret_cast<__m512bh>(x), reinterpret_cast<__m512bh>(x)))

void amx() {
  using Amx = cpu::AmxInstructions;
  Amx::configure({});
  for (int product = 0; product < rounds * chains; product += 4) {
    Amx::add_products<0, 4, 6>();
    Amx::add_products<1, 4, 7>();
    Amx::add_products<2, 5, 6>();
    Amx::add_products<3, 5, 7>();
  }
  Amx::release();
}

void peak(benchmark::State& state, void (*spin)(), int products) {
  for ([[maybe_unused]] auto iteration : state) {
#pragma omp parallel
    spin();
  }
  state.counters["MAC"] = rate_of(double{rounds} * chains * products * omp_get_max_threads());
}
#endif

// Of the tokens in the grids; what the back end spends on slots outside them does not count.
double multiply_accumulates(const Step& step, const BlockWeights& weights) {
  const auto tokens = static_cast<double>(step.grid.area());
  std::size_t per_token = weights.lift.values.size() + weights.head.values.size() +
                          (weights.up.values.size() + weights.down.values.size()) / 4;
  for (const auto* matrices :
       {&weights.mix, &weights.expand, &weights.contract, &weights.combine, &weights.qkv, &weights.output}) {
    per_token += matrices->values.size();
  }
  const double keys = step.block.kind == BlockKind::global ? tokens : window_tokens;
  return tokens * (static_cast<double>(per_token) + 2 * keys * weights.output.outputs);
}

// The 71-block network on synthetic weights, and each level's share of the time.
void network(benchmark::State& state, const std::string& instruction_set, Size image) {
  static const auto model = std::make_shared<const Model>(synthetic_model(Topology::full(), 1));
  const auto device = make_cpu_device(instruction_set);
  const auto queue = device->make_queue();
  const auto network = device->load(model)->make_network(image);
  const Plan& plan = network->plan();
  queue->fill(network->arena(), 0, plan.arena_bytes);  // so that no page is first touched on the clock
  std::vector<Half> features;
  for (const float value : synthetic_features(plan.geometry.field(), 1)) features.push_back(to_half(value));

  std::vector<double> level_seconds(plan.geometry.levels.size());
  for ([[maybe_unused]] auto iteration : state) {
    network->write(*queue, plan.features(), std::as_bytes(std::span(features)));
    for (const Step& step : plan.steps) {
      const double start = omp_get_wtime();
      network->run_step(*queue, step);
      level_seconds[step.block.level] += omp_get_wtime() - start;
    }
  }
  double work = 0;
  for (const Step& step : plan.steps) work += multiply_accumulates(step, model->blocks[step.block.number]);
  state.counters["MAC"] = rate_of(work);
  for (std::size_t level = 0; level < level_seconds.size(); ++level) {
    state.counters["level" + std::to_string(level)] = {level_seconds[level],
                                                       benchmark::Counter::kAvgIterations};
  }
}

template <class... Arguments>
void add(const std::string& name, Arguments&&... arguments) {
  benchmark::RegisterBenchmark(name.c_str(), std::forward<Arguments>(arguments)...)
      ->MeasureProcessCPUTime()
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}

}  // namespace
}  // namespace relume

int main(int count, char** arguments) {
  using namespace relume;
  benchmark::Initialize(&count, arguments);
  if (benchmark::ReportUnrecognizedArguments(count, arguments)) return 2;
  for (const std::string& set : cpu_instruction_sets()) {
#if defined(__x86_64__)
    if (set == "AVX2") add("peak/AVX2", peak, fma_256, 8);
    if (set == "AVX512") add("peak/AVX512", peak, fma_512, 16);
    if (set == "AVX512-BF16") add("peak/AVX512-BF16", peak, bf16_512, 32);
    if (set == "AMX" && cpu::request_amx()) add("peak/AMX", peak, amx, 16 * 16 * 32);
#endif
    add("512x512/" + set, network, set, Size{512, 512});
    add("1920x1080/" + set, network, set, Size{1920, 1080});
  }
  benchmark::RunSpecifiedBenchmarks();
}
