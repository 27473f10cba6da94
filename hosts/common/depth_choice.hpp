// Which of the depth that a game draws in a frame is the scene's. It knows no graphics API.
#pragma once

#include <relume/relume.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/size.hpp"

namespace relume::hosts {

// What a game's interchangeable depth images have in common.
struct DepthShape {
  Size size;
  int format = 0;
  int samples = 1;
  bool operator==(const DepthShape&) const = default;
};

// A clear, the draws that follow each other with one depth image, or both.
struct DepthPass {
  const void* image = nullptr;
  DepthShape shape;
  bool starts_anew = false;                           // the image's depth before it is gone
  relume_depth_kind direction = RELUME_DEPTH_DETECT;  // by the value that it was cleared to
  bool has_colour = false;
  bool writes = true;
  std::uint64_t work = 0;  // by work_of()
  Size viewport;           // that most of the work had, if it starts in the corner
  bool is_upside_down = false;
  const void* copy = nullptr;  // where the image was copied to afterwards
};

// A draw counts for some vertices more, so that neither a wall of text nor a few large faces decide.
constexpr std::uint64_t work_of(std::uint64_t vertices) { return 256 + vertices; }
inline constexpr std::uint64_t unknown_vertices = 3000;  // of an indirect draw

// Games clear to the far end.
constexpr relume_depth_kind direction_of(float cleared_to) {
  return cleared_to < 0.5F ? RELUME_DEPTH_INVERTED : RELUME_DEPTH_STANDARD;
}

// Whether depth of this size could be that of the whole picture.
bool could_cover(Size depth, Size picture);

// What a host knows of the work on one image when it records a pass: mostly that of one command buffer.
struct KnownWork {
  std::uint64_t in_all = 0;  // since the last clear
  bool has_seen_clear = false;
  std::uint64_t before_clear = 0;  // the most between two earlier ones

  void clear() { *this = {0, true, std::max(before_clear, in_all)}; }
};

// A pass is recorded before anyone knows the frame's order, so the last frame says which are worth a copy.
struct CopyRule {
  std::uint64_t least_work = 1;
  std::uint64_t least_in_all = 0;
  std::optional<std::uint64_t> least_since_clear;  // none in the first frame

  // `known` includes the pass.
  [[nodiscard]] bool wants(std::uint64_t work, const KnownWork& known) const {
    const std::uint64_t least =
        known.has_seen_clear ? least_since_clear.value_or(known.before_clear * 2 / 3) : least_in_all;
    return work >= least_work && known.in_all >= least;
  }
};

class DepthChoice {
 public:
  struct Outcome {
    const void* image = nullptr;  // null if there is no candidate
    const void* copy = nullptr;   // null if none holds its depth
    Size area;                    // of the image, from its corner
    relume_depth_kind direction = RELUME_DEPTH_DETECT;
    bool is_upside_down = false;
    CopyRule rule;
    std::string description;  // for the player
  };

  // `passes` are a frame's, in the order that they run. `players_choice` counts from 1; 0 leaves it to us.
  Outcome choose(std::span<const DepthPass> passes, Size picture, int players_choice);

 private:
  struct Candidate;

  [[nodiscard]] const Candidate* best_of(const std::vector<Candidate>& candidates, bool same_shape) const;
  const Candidate* steady_choice(const std::vector<Candidate>& candidates);

  const void* image_ = nullptr;
  std::optional<DepthShape> shape_;
  int frames_outdone_ = 0;
};

}  // namespace relume::hosts
