// The frame stages once more, a pixel at a time, with a colour's channels in the lanes of one vector.
#include "backends/cpu/stages/rows.hpp"

#include <immintrin.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "backends/cpu/stages/spans.hpp"

#define RELUME_VECTOR_RGB

namespace relume::cpu {
namespace {

// In this namespace the linker cannot take these copies for the plain ones.
// clang-format off
#include "backends/cpu/stages/vector_rgb.hpp"
#include "backends/cpu/stages/span_supply.hpp"
#include "frame/stages.hpp"
// clang-format on

using relume::frame::SpanSupply;

template <class Stage>
[[gnu::flatten]] void run_row(const void* erased, int y, int width) {
  static_assert(alignof(Stage) < alignof(relume::frame::Rgb), "a stage keeps a colour as PackedRgb");
  Stage stage;
  __builtin_memcpy(&stage, erased, sizeof stage);
  if constexpr (std::is_invocable_v<Stage, int, int, SpanSupply&>) {
    SpanSupply supply;
    for (int x = 0; x < width; ++x) stage(x, y, supply);
  } else {
    for (int x = 0; x < width; ++x) stage(x, y);
  }
}

}  // namespace

#define RELUME_STAGE_ROW(Stage, name) {Stage::kernel, run_row<Stage>},
const StageRow avx2_stage_rows[]{RELUME_FRAME_STAGES(RELUME_STAGE_ROW){}};

}  // namespace relume::cpu
