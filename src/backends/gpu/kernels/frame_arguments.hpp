#pragma once

#include <cstddef>
#include <cstdint>

#include "base/size.hpp"

// What the runtime passes to the frame and flag kernels.
namespace relume::gpu {

inline constexpr int stage_group_width = 32;
inline constexpr int stage_group_height = 8;
inline constexpr std::size_t largest_stage_bytes = 1024;

template <class Stage>
struct StageArguments {
  // The runtime builds this without knowing the stage's type, so the layout may not depend on it.
  static_assert(alignof(Stage) <= 8 && sizeof(Stage) <= largest_stage_bytes);

  Size extent;
  alignas(8) Stage stage;
};

struct SetFlagArguments {
  static constexpr const char* kernel = "set_flag";

  std::uint32_t* flag;
  std::uint32_t value;
};

struct WaitFlagArguments {
  static constexpr const char* kernel = "wait_flag";

  const std::uint32_t* flag;
  std::uint32_t* timed_out;
  std::uint32_t value;
  std::uint32_t limit_milliseconds;
};

}  // namespace relume::gpu
