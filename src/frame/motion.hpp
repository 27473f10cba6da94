#pragma once

#include "frame/matching.hpp"
#include "frame/survey.hpp"

// From the matches of patches to a motion image, and to the verdict that the scene was cut.
namespace relume::frame {

// Whether the search the other way leads back to where this vector began.
RELUME_PORTABLE bool is_consistent(Point vector, Point return_vector) {
  return length(vector + return_vector) <= 1 + 0.1F * length(vector);
}

// Extent: Survey::columns x Survey::rows.
struct CountMatchesStage {
  static constexpr const char* kernel = "frame_count_matches";
  Matches backward, forward;
  Survey survey;

  // Votes: cells that were lost, cells that were found, and all cells. A flat cell that stays flat abstains.
  RELUME_PORTABLE void operator()(int x, int y) const {
    constexpr float noise = 2e-5F;  // about one 8-bit step, squared
    survey.sample(x, y, backward.size, [&](int cell_x, int cell_y) {
      const Match match = backward(cell_x, cell_y);
      const Point centre{(cell_x + 0.5F) * cell_side - 0.5F, (cell_y + 0.5F) * cell_side - 0.5F};
      const bool lost = match.error > 0.5F * match.contrast + noise ||
                        (match.contrast > noise &&
                         !is_consistent(match.vector, forward.covering(centre + match.vector).vector));
      return Tally{lost ? 1.0F : 0.0F, !lost && match.contrast > noise ? 1.0F : 0.0F, 1};
    });
  }
};

// Extent: 1 x 1.
struct JudgeCutStage {
  static constexpr const char* kernel = "frame_judge_cut";
  Survey survey;
  Readings* readings;

  RELUME_PORTABLE void operator()(int /*x*/, int /*y*/) const {
    const Tally votes = survey.total();
    if (votes.x > 2 * votes.y && votes.x > 0.2F * votes.z) readings->cut = 1;
  }
};

// Writes a vector for each pixel as two halves: NaN where the previous frame does not show it.
// Extent: the network's picture.
struct MotionStage {
  static constexpr const char* kernel = "frame_motion";
  Brightness current, previous;
  Matches backward;
  Matches coarse_forward;  // of the next level
  float step;              // pixels of the picture to one of the level of `backward`
  const Readings* readings;
  Map<std::uint32_t> motion;

  RELUME_PORTABLE void operator()(int x, int y) const {
    constexpr std::uint32_t unknown = 0x7E007E00;
    motion(x, y) = unknown;
    if (readings->cut != 0) return;
    const Point vector = choose(x, y);
    const Point from = Point{static_cast<float>(x), static_cast<float>(y)} + vector;
    // Where the picture agrees, as in a flat sky, a doubtful vector does no harm.
    const float to_coarse = 0.5F * math::reciprocal(step);
    const bool trusted =
        is_consistent(to_coarse * vector, coarse_forward.covering(to_coarse * from).vector) ||
        mismatch(x, y, vector) < 0.02F;
    if (trusted) motion(x, y) = pair(to_half(vector.x), to_half(vector.y));
  }

 private:
  // Between the four nearest cells where they move as one; at the edge of an object, the one that fits.
  [[nodiscard]] RELUME_PORTABLE Point choose(int x, int y) const {
    const float to_cells = math::reciprocal(step * cell_side);
    const Point position{(x + 0.5F) * to_cells - 0.5F, (y + 0.5F) * to_cells - 0.5F};
    const Point whole = floor(position), part = position - whole;
    const auto corner = [&](int index) {
      return step *
             backward.at(static_cast<int>(whole.x) + index % 2, static_cast<int>(whole.y) + index / 2).vector;
    };
    Point best = mix(mix(corner(0), corner(1), part.x), mix(corner(2), corner(3), part.x), part.y);
    if (length(corner(0) - corner(3)) + length(corner(1) - corner(2)) < 2 * step) return best;

    float least = mismatch(x, y, best);
    for (int index = 0; index < 4; ++index) {
      const float error = mismatch(x, y, corner(index));
      if (error < least) least = error, best = corner(index);
    }
    return best;
  }

  // The mean difference over the pixel and its four neighbours.
  [[nodiscard]] RELUME_PORTABLE float mismatch(int x, int y, Point vector) const {
    const auto at = [&](int right, int down) {
      return math::abs(current.at(x + right, y + down) - previous.shifted(x + right, y + down, vector));
    };
    return 0.2F * (at(0, 0) + at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1));
  }
};

}  // namespace relume::frame
