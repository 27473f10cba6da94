#pragma once

#include <atomic>
#include <map>

#include "vapoursynth/clip_pass.hpp"

namespace relume::vapoursynth {

struct Clips {
  Node colour, depth, motion;  // the last two may be null
};

// VapourSynth asks for frames in any order, and history needs them in turn. A request a little ahead runs the
// frames before it and keeps their results. Any other is a seek, which warms the history up first.
class Filter {
 public:
  Filter(const VSAPI& vs, Clips clips, ClipPass pass, int warmup, int threads)
      : vs_(vs), clips_(std::move(clips)), pass_(std::move(pass)), warmup_(warmup), threads_(threads) {}

  // Makes the clip in `out`, which then owns the filter.
  static void publish(std::unique_ptr<Filter> filter, VSMap* out, VSCore* core);

 private:
  const VSFrame* answer(int number, int reason, std::intptr_t& first_requested, VSFrameContext* context,
                        VSCore* core) noexcept;
  void request(int first, int end, VSFrameContext* context) const;
  Frame finish(int number, std::intptr_t& first_requested, VSFrameContext* context, VSCore* core);

  const VSAPI& vs_;
  Clips clips_;
  ClipPass pass_;
  int warmup_, threads_;
  std::atomic<int> open_requests_ = 0;
  std::map<int, Frame> early_;  // results that have not been asked for yet
};

}  // namespace relume::vapoursynth
