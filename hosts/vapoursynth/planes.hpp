// VapourSynth keeps each channel in a plane, and the pass takes whole pixels.
#pragma once

#include <VapourSynth4.h>
#include <relume/relume.h>

#include <cstddef>
#include <vector>

namespace relume::vapoursynth {

// Integers of 9 to 15 bits are widened to 16.
class Pixels {
 public:
  // Of the first `channels` planes: 1, 2, or 3, which get an opaque fourth. It is valid until the next call.
  relume_image take(const VSAPI& vs, const VSFrame* frame, int channels);

  // After a take of three planes in that frame's format.
  void store(const VSAPI& vs, VSFrame* frame) const;

 private:
  std::vector<std::byte> bytes_;
};

}  // namespace relume::vapoursynth
