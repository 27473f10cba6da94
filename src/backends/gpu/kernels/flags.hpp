#pragma once

#include "backends/gpu/kernels/frame_arguments.hpp"
#include "backends/gpu/wave/system.hpp"
#include "backends/gpu/wave/wave.hpp"

// Flag words order a queue against another API that shares the memory. Both kernels run one thread.
namespace relume::gpu {

RELUME_KERNEL(set_flag, 1, SetFlagArguments) { system::store_release(arguments.flag, arguments.value); }

RELUME_KERNEL(wait_flag, 1, WaitFlagArguments) {
  const auto reached = [&] {
    return static_cast<std::int32_t>(system::load_acquire(arguments.flag) - arguments.value) >= 0;
  };
  // A GPU that spins for ever takes the desktop with it, so the polls are counted in case the clock stands
  // still. Each takes a microsecond or more, so the clock comes first when it runs.
  constexpr std::uint64_t most_polls_per_millisecond = 4000;
  const std::uint64_t most_polls = arguments.limit_milliseconds * most_polls_per_millisecond;
  const std::uint64_t most_ticks = arguments.limit_milliseconds * system::ticks_per_millisecond;
  const std::uint64_t start = system::ticks();
  for (std::uint64_t polls = 0; !reached() && polls < most_polls && system::ticks() - start < most_ticks;
       ++polls) {
    system::pause_about_a_microsecond();
  }
  *arguments.timed_out = reached() ? 0 : 1;
}

}  // namespace relume::gpu
