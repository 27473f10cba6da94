// Ownership of VapourSynth's references.
#pragma once

#include <VapourSynth4.h>

#include <memory>

namespace relume::vapoursynth {

struct Release {
  const VSAPI* vs = nullptr;
  void operator()(VSNode* node) const { vs->freeNode(node); }
  void operator()(const VSFrame* frame) const { vs->freeFrame(frame); }
};

using Node = std::unique_ptr<VSNode, Release>;
using Frame = std::unique_ptr<const VSFrame, Release>;

}  // namespace relume::vapoursynth
