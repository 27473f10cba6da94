#pragma once

#include <cstdint>

#include "base/portable.hpp"

namespace relume::frame {

// Numbered as in relume.h. Depth that is still `unknown` after detection counts as absent.
enum class DepthKind { unknown, standard, inverted, linear };

// What the stages find out about a frame and tell each other, in device memory. No stage waits for the host,
// which gets a copy when the frame is done.
struct Readings {
  float exposure;  // of this frame, and where the next one's meter starts
  float encoded_mean;
  std::uint32_t metered;        // the caller gave no usable exposure
  std::uint32_t settled;        // there is an exposure to go on from
  std::uint32_t little_is_lit;  // too little for samples to find
  DepthKind depth_kind;
  std::uint32_t not_finite;  // somewhere in the head
  std::uint32_t cut;         // the meter or the motion search found another scene
};

// Many threads may store this same value at once.
RELUME_PORTABLE void raise(std::uint32_t& flag) {
#if defined(__CUDACC__)
  flag = 1;
#else
  __atomic_store_n(&flag, 1, __ATOMIC_RELAXED);
#endif
}

}  // namespace relume::frame
