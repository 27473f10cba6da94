#pragma once

#include "backends/gpu/kernels/frame_arguments.hpp"
#include "backends/gpu/wave/wave.hpp"
#include "frame/stages.hpp"

// One kernel for each frame stage: a thread a pixel, a wave a row of the group.
namespace relume::gpu {

#if defined(RELUME_FAMILY_HOPPER)
// These wait for one load after another, so more waves are worth a spilled register.
template <>
inline constexpr int wave::least_groups<StageArguments<frame::FeatureStage>> = 8;
template <>
inline constexpr int wave::least_groups<StageArguments<frame::ComposeStage>> = 8;
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): Stage is a type
#define RELUME_STAGE_KERNEL(Stage, name)                                                           \
  RELUME_KERNEL(name, stage_group_width* stage_group_height, StageArguments<Stage>) {              \
    const int x = wave::group_x() * stage_group_width + wave::thread_index() % stage_group_width;  \
    const int y = wave::group_y() * stage_group_height + wave::thread_index() / stage_group_width; \
    wave::follow_previous_kernel();                                                                \
    if (x < arguments.extent.width && y < arguments.extent.height) arguments.stage(x, y);          \
  }
// NOLINTEND(bugprone-macro-parentheses)

RELUME_FRAME_STAGES(RELUME_STAGE_KERNEL)

#undef RELUME_STAGE_KERNEL

}  // namespace relume::gpu
