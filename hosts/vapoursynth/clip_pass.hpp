#pragma once

#include <relume/relume.hpp>

#include "vapoursynth/handles.hpp"
#include "vapoursynth/planes.hpp"

namespace relume::vapoursynth {

struct Sources {
  Frame colour, depth, motion;  // the last two may be null
};

// Puts a clip's frames through a pass, as their properties describe them.
class ClipPass {
 public:
  // `like` has what all frames share.
  ClipPass(const VSAPI& vs, api::Pass pass, const relume_frame& like, bool has_history)
      : vs_(vs), pass_(std::move(pass)), like_(like), has_history_(has_history) {}

  [[nodiscard]] bool has_history() const { return has_history_; }

  // The frame that the history leads up to; -1 if there is none.
  [[nodiscard]] int next() const { return next_; }

  Frame enhance(int number, const Sources& sources, VSCore* core);

 private:
  const VSAPI& vs_;
  api::Pass pass_;
  relume_frame like_;
  bool has_history_;
  int next_ = 0;
  bool scene_has_ended_ = false;
  Pixels colour_, depth_, motion_;
};

}  // namespace relume::vapoursynth
