// The frame stages once more, for x86 processors from 2013 on. Their baseline code spends most of its time
// converting halves by hand. Only the rows have this target, so no other caller can end up in their code.
#define RELUME_HOST_CONVERTS_HALVES
#include "backends/cpu/stage_rows.hpp"

#include "frame/stages.hpp"

namespace relume::cpu {
namespace {

#if defined(__x86_64__)
template <class Stage>
[[gnu::target("avx2,bmi2,f16c"), gnu::flatten]] void run_row(const void* erased, int y, int width) {
  const Stage local = *static_cast<const Stage*>(erased);
  for (int x = 0; x < width; ++x) local(x, y);
}

template <class... Stages>
RunRow find_among(std::string_view kernel) {
  RunRow found = nullptr;
  ((found = kernel == Stages::kernel ? run_row<Stages> : found), ...);
  return found;
}
#endif

}  // namespace

// Those that take a noticeable share of a frame.
RunRow find_faster_row([[maybe_unused]] std::string_view kernel) {
#if defined(__x86_64__)
  using namespace frame;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
    return find_among<FeatureStage, ComposeStage, RecallStage, NeighbourLanesStage, FilterStage, RelightStage,
                      HorizonStage, SmoothGainStage, ShrinkStage, BrightnessStage, GuessStage, MatchStage,
                      MotionStage, ExportStage>(kernel);
  }
#endif
  return nullptr;
}

}  // namespace relume::cpu
