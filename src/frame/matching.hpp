#pragma once

#include "frame/pyramid.hpp"

// Where each small patch of one picture lies in another, at one level of their pyramids.
namespace relume::frame {

inline constexpr int cell_side = 4;               // a vector for each cell
inline constexpr int patch_side = cell_side + 2;  // the cell and a border

RELUME_PORTABLE float length(Point p) { return math::abs(p.x) + math::abs(p.y); }

RELUME_PORTABLE Size cells_over(Size picture) {
  return {divide_up(picture.width, cell_side), divide_up(picture.height, cell_side)};
}

struct alignas(16) Match {
  Point vector;    // in the level's pixels
  float error;     // the mean square of what the vector leaves unexplained
  float contrast;  // the patch's variance
};

struct Matches : Map<Match> {
  [[nodiscard]] RELUME_PORTABLE Match at(int x, int y) const { return (*this)(clamp_x(x), clamp_y(y)); }

  // That of the cell around a pixel.
  [[nodiscard]] RELUME_PORTABLE Match covering(Point pixel) const {
    return at(static_cast<int>((pixel.x + 0.5F) / cell_side), static_cast<int>((pixel.y + 0.5F) / cell_side));
  }
};

// The sums for a least-squares fit of a patch's shift and its change of brightness.
struct Moments {
  static constexpr float share = 1.0F / (patch_side * patch_side);

  float own, own_squared, miss, miss_squared;
  Point slope, slope_squared, slope_by_miss;
  float slope_cross;

  RELUME_PORTABLE void add(float value, float other, Point gradient) {
    const float difference = value - other;
    own += value, own_squared += value * value;
    miss += difference, miss_squared += difference * difference;
    slope = slope + gradient;
    slope_squared = slope_squared + Point{gradient.x * gradient.x, gradient.y * gradient.y};
    slope_by_miss = slope_by_miss + difference * gradient;
    slope_cross += gradient.x * gradient.y;
  }

  [[nodiscard]] RELUME_PORTABLE static float covariance(float products, float first, float second) {
    return share * (products - share * first * second);
  }
  [[nodiscard]] RELUME_PORTABLE float contrast() const { return covariance(own_squared, own, own); }

  // A change of brightness counts for little, so that fades and flicker do not read as motion.
  [[nodiscard]] RELUME_PORTABLE float error() const { return covariance(miss_squared, miss, 0.9F * miss); }

  // A step of Lucas and Kanade's method, damped where the patch is flat or holds only a straight edge.
  [[nodiscard]] RELUME_PORTABLE Point step() const {
    constexpr float damping = 1e-5F;
    const float xx = covariance(slope_squared.x, slope.x, slope.x) + damping;
    const float yy = covariance(slope_squared.y, slope.y, slope.y) + damping;
    const float xy = covariance(slope_cross, slope.x, slope.y);
    const Point pull{covariance(slope_by_miss.x, slope.x, miss), covariance(slope_by_miss.y, slope.y, miss)};
    const float scale = math::reciprocal(xx * yy - xy * xy);
    return {math::clamp(scale * (yy * pull.x - xy * pull.y), -1.0F, 1.0F),
            math::clamp(scale * (xx * pull.y - xy * pull.x), -1.0F, 1.0F)};
  }
};

// A vector that was tried for a cell, and the way on from it.
struct Trial {
  Match match;
  Point step;
};

// One direction of the search at one level: a few guesses for each cell, and a descent from the best.
struct Search {
  static constexpr int guesses = 6;

  Brightness from, to;
  Matches coarser;  // absent at the top of the pyramid
  Matches matches;
  Map<Trial> trials;  // the cells' rows once for each guess

  RELUME_PORTABLE void try_guess(int x, int y, int index) const {
    const Point vector = guess(x, y, index);
    // A guess near the first would descend to the same place.
    const bool redundant = index > 0 && length(vector - guess(x, y, 0)) < 1;
    trial(x, y, index) = redundant ? Trial{{{}, 0x1p127F, 0}, {}} : attempt(x, y, vector);
  }

  RELUME_PORTABLE void descend(int x, int y) const {
    Trial best = trial(x, y, 0);
    for (int index = 1; index < guesses; ++index) {
      const Trial other = trial(x, y, index);
      if (other.match.error < best.match.error) best = other;
    }
    const Trial next = attempt(x, y, best.match.vector + best.step);
    if (next.match.error < best.match.error) {
      best = next;
    } else {
      best.step = 0.5F * best.step;
    }
    matches(x, y) = {best.match.vector + best.step, best.match.error, best.match.contrast};
  }

 private:
  [[nodiscard]] RELUME_PORTABLE Trial& trial(int x, int y, int index) const {
    return trials(x, index * matches.size.height + y);
  }

  [[nodiscard]] RELUME_PORTABLE Trial attempt(int x, int y, Point vector) const {
    const Moments moments = compare(x * cell_side - 1, y * cell_side - 1, vector);
    return {{vector, moments.error(), moments.contrast()}, moments.step()};
  }

  // The coarser cell and its four neighbours, and last no motion at all, as of a caption or a HUD.
  [[nodiscard]] RELUME_PORTABLE Point guess(int x, int y, int index) const {
    if (index == 5) return {};
    const int right = int{index == 1} - int{index == 2}, down = int{index == 3} - int{index == 4};
    if (!coarser) return {2.0F * right, 2.0F * down};
    return 2 * coarser.at(x / 2 + right, y / 2 + down).vector;
  }

  // All pixels of a patch share the fractions of the vector, so each of `to` is loaded once.
  [[nodiscard]] RELUME_PORTABLE Moments compare(int left, int top, Point vector) const {
    const Point whole = floor(vector), part = vector - whole;
    const int to_left = left + static_cast<int>(whole.x), to_top = top + static_cast<int>(whole.y);

    struct Sample {
      float value, slope;
    };
    Sample above[patch_side]{};
    Moments moments{};
#ifdef __HIP_DEVICE_COMPILE__
#pragma unroll 1  // a whole patch of loads and their addresses would halve a Radeon's occupancy
#elif defined(__CUDA_ARCH__)
#pragma unroll  // a level has too few cells to hide the wait for each row in turn
#endif
    for (int row = 0; row <= patch_side; ++row) {
      float before = to.at(to_left, to_top + row);
      for (int column = 0; column < patch_side; ++column) {
        const float after = to.at(to_left + column + 1, to_top + row);
        const Sample upper = above[column], lower{mix(before, after, part.x), after - before};
        if (row > 0) {
          moments.add(from.at(left + column, top + row - 1), mix(upper.value, lower.value, part.y),
                      {mix(upper.slope, lower.slope, part.y), lower.value - upper.value});
        }
        above[column] = lower, before = after;
      }
    }
    return moments;
  }
};

// Both directions at one level. Their rows of cells lie one below the other.
struct Searches {
  Search backward;  // from this frame to the previous one
  Search forward;   // absent at the finest level

  [[nodiscard]] RELUME_PORTABLE Size cells() const {
    return {backward.matches.size.width, backward.matches.size.height + forward.matches.size.height};
  }

  template <class Action>
  RELUME_PORTABLE void in_row(int y, Action action) const {
    const int rows = backward.matches.size.height;
    action(Search{y < rows ? backward : forward}, y < rows ? y : y - rows);
  }
};

// A thread for each guess, since a level's cells alone would leave a GPU idle.
// Extent: Searches::cells(), with its rows once for each guess.
struct GuessStage {
  static constexpr const char* kernel = "frame_guess";
  Searches searches;

  RELUME_PORTABLE void operator()(int x, int y) const {
    const int rows = searches.cells().height;
    searches.in_row(y % rows, [&](const Search& search, int row) { search.try_guess(x, row, y / rows); });
  }
};

// Extent: Searches::cells().
struct MatchStage {
  static constexpr const char* kernel = "frame_match";
  Searches searches;

  RELUME_PORTABLE void operator()(int x, int y) const {
    searches.in_row(y, [&](const Search& search, int row) { search.descend(x, row); });
  }
};

}  // namespace relume::frame
