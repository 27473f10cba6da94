#pragma once

#include "frame/history.hpp"
#include "frame/noise.hpp"
#include "frame/source.hpp"

namespace relume::frame {

// A stage's costliest inputs, worked out when it asks. The CPU back end passes a supply of its own, which
// works them out for many pixels at once. So a stage may vary only the pixel from one request to the next,
// and use only one of the recalls.
struct DirectSupply {
  RELUME_PORTABLE static SourcePixel read(const Source& source, int x, int y, float exposure) {
    return source.read(x, y, exposure);
  }
  RELUME_PORTABLE static Rgb noise(int x, int y, std::uint32_t frame) { return frame::noise(x, y, frame); }
  RELUME_PORTABLE static Recalled recall(const History& history, int x, int y, DepthKind kind) {
    return history.recall(x, y, kind);
  }
  RELUME_PORTABLE static Recalled recall_dilated(const History& history, int x, int y, DepthKind kind) {
    return history.recall_dilated(x, y, kind);
  }
};

}  // namespace relume::frame
