#pragma once

#include <cstdint>

// The stand-in for the HIP runtime is steered by the environment, which it reads at each call:
//
//   HIP_STANDIN_ARCH        the chips, "gfx1201" or "gfx1036,gfx1100"; empty for none. Device N has the LUID
//                           and UUID {N + 1, 0, ...} and the PCI address 0000:0A:00.0 with A + N for A
//   HIP_STANDIN_WAVE_ORDER  "forward" or "reverse"; otherwise waves are shuffled at every barrier
//   HIP_STANDIN_SLOW        "KERNEL:MILLISECONDS" makes each launch of that kernel take so much longer
//   HIP_STANDIN_TRACE       a file. Each launch adds a line to it: kernel, groups, threads, and the
//                           arguments in hexadecimal. Launches of more than one group then do not run
//   HIP_STANDIN_FAULT       "launch": launches are refused; "silent": they are accepted and do nothing;
//                           "lost": all work fails; "leak": imported memory is never given back;
//                           "import": no handle can be imported
//
// Imported memory is any file that can be mapped. So is a semaphore, whose value is its first 64 bits.
namespace relume::standin {

// What `hip_standin_counters()` returns.
struct Counters {
  std::int64_t launches;
  std::int64_t allocations;  // ever made
  std::int64_t bytes;        // held now, imports included
  std::int64_t imports;      // ever made
  std::int64_t handles;      // modules, streams, events, imports and semaphores that exist now
  bool survives_faults;      // HIP_SKIP_ABORT_ON_GPU_ERROR was set when it started
};

}  // namespace relume::standin
