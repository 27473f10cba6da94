#pragma once

#include "frame/image.hpp"
#include "frame/readings.hpp"

// Where a pixel was in the previous frame, and what it showed there.
namespace relume::frame {

// Catmull-Rom's weights for the texels at `first` to `first` + 3.
struct CubicTaps {
  int first;
  float w0, w1, w2, w3;
};

RELUME_PORTABLE CubicTaps cubic_taps(float position) {
  const float whole = math::floor(position - 0.5F);
  const float f = position - 0.5F - whole;
  const float w0 = f * (f * (1 - 0.5F * f) - 0.5F);
  const float w1 = f * f * (1.5F * f - 2.5F) + 1;
  const float w3 = f * f * (0.5F * f - 0.5F);
  return {static_cast<int>(whole) - 1, w0, w1, 1 - w0 - w1 - w3, w3};
}

// Catmull-Rom without the four corner texels. texel(column, row) counts from the first taps.
template <class Read>
RELUME_PORTABLE Rgb filter(CubicTaps across, CubicTaps down, Read texel) {
  const auto middle = [&](int row) { return across.w1 * texel(1, row) + across.w2 * texel(2, row); };
  const auto whole = [&](int row) {
    return middle(row) + across.w0 * texel(0, row) + across.w3 * texel(3, row);
  };
  const Rgb sum = down.w0 * middle(0) + down.w1 * whole(1) + down.w2 * whole(2) + down.w3 * middle(3);
  return math::reciprocal(1 - (across.w0 + across.w3) * (down.w0 + down.w3)) * sum;
}

// Pixel centres are at +0.5.
RELUME_PORTABLE Rgb filter(const Map<Half4>& map, Point position) {
  const CubicTaps across = cubic_taps(position.x);
  const CubicTaps down = cubic_taps(position.y);
  const int xs[]{map.clamp_x(across.first), map.clamp_x(across.first + 1), map.clamp_x(across.first + 2),
                 map.clamp_x(across.first + 3)};
  const int ys[]{map.clamp_y(down.first), map.clamp_y(down.first + 1), map.clamp_y(down.first + 2),
                 map.clamp_y(down.first + 3)};
  return filter(across, down, [&](int column, int row) { return Half4{map(xs[column], ys[row])}.rgb(); });
}

// Turns a depth buffer's value into distance. Only ratios of distances are used.
struct DepthRange {
  float slope = 1;  // 1 / distance = slope * nearness + at_far
  float at_far = 0;

  [[nodiscard]] RELUME_PORTABLE float distance(float depth, DepthKind kind) const {
    if (kind == DepthKind::linear) return depth;
    const float nearness = kind == DepthKind::inverted ? depth : 1 - depth;
    return math::reciprocal(slope * math::at_least(nearness, at_far > 0 ? 0 : 0x1p-24F) + at_far);
  }
};

// The planes may come in either order. Unusable ones count as an infinite far plane.
RELUME_PORTABLE DepthRange depth_range(float plane, float other_plane) {
  const float nearest = plane < other_plane ? plane : other_plane;
  const float farthest = plane < other_plane ? other_plane : plane;
  if (!(nearest >= 1e-30F && farthest > nearest && farthest <= 1e30F)) return {};
  return {1 / nearest - 1 / farthest, 1 / farthest};
}

struct Recalled {
  bool found;
  Rgb colour;
};

// Where a pixel was, in the previous picture's pixels.
struct Origin {
  bool found;
  Point position;
};

struct History {
  Map<Half4> previous;   // absent after a reset
  Guide motion;          // absent in a still scene
  Point motion_scale{};  // from a stored vector to pixels
  Point jitter_shift{};  // in pixels
  bool clamp_off_screen = false;
  Guide depth;
  DepthRange range;
  Map<float> previous_distance;  // for the disocclusion test
  Size picture;                  // this frame's; under dynamic resolution, `previous` has another size
  Point to_previous{1, 1};       // its pixels in one of this frame's

  // For the blend: by the pixel's own motion.
  [[nodiscard]] RELUME_PORTABLE Recalled recall(int x, int y, DepthKind kind) const {
    return previous ? follow(x, y, x, y, kind) : Recalled{};
  }

  // For the network: by the motion of the nearest surface around the pixel, so that edges move with it.
  [[nodiscard]] RELUME_PORTABLE Recalled recall_dilated(int x, int y, DepthKind kind) const {
    if (!previous) return {};
    Surface nearest{x, y, 0};
    if (dilates(kind)) nearest = nearest_surface(x, y, kind);
    return follow(x, y, nearest.x, nearest.y, kind);
  }

  [[nodiscard]] RELUME_PORTABLE float distance(int x, int y, DepthKind kind) const {
    return range.distance(depth.image.scalar(depth.column(x), depth.row(y)), kind);
  }

  // Without depth, nothing counts as a cover in the next frame.
  [[nodiscard]] RELUME_PORTABLE float distance_to_keep(int x, int y, DepthKind kind) const {
    return kind == DepthKind::unknown ? 0x1p127F : distance(x, y, kind);
  }

  [[nodiscard]] RELUME_PORTABLE Origin origin(int x, int y) const { return origin(x, y, x, y); }

  [[nodiscard]] RELUME_PORTABLE bool dilates(DepthKind kind) const {
    return motion && kind != DepthKind::unknown;
  }

  // By a vector as the motion image stores it.
  [[nodiscard]] RELUME_PORTABLE Origin moved(int x, int y, Point vector) const {
    const Point from{to_previous.x * (x + 0.5F + (vector.x * motion_scale.x + jitter_shift.x)),
                     to_previous.y * (y + 0.5F + (vector.y * motion_scale.y + jitter_shift.y))};
    const auto width = static_cast<float>(previous.size.width);
    const auto height = static_cast<float>(previous.size.height);
    const bool usable = clamp_off_screen ? math::is_finite(from.x) && math::is_finite(from.y)
                                         : from.x >= 0 && from.x <= width && from.y >= 0 && from.y <= height;
    if (!usable) return {};
    // Two pixels out, every tap is the edge already.
    return {true, {math::clamp(from.x, -2.0F, width + 2), math::clamp(from.y, -2.0F, height + 2)}};
  }

  [[nodiscard]] RELUME_PORTABLE bool was_hidden(Point from, float own_distance) const {
    const int left = static_cast<int>(math::floor(from.x - 0.5F));
    const int top = static_cast<int>(math::floor(from.y - 0.5F));
    const auto covers = [&](int x, int y) {
      return previous_distance(previous.clamp_x(x), previous.clamp_y(y)) < 0.9F * own_distance;
    };
    return covers(left, top) && covers(left + 1, top) && covers(left, top + 1) && covers(left + 1, top + 1);
  }

 private:
  struct Surface {
    int x, y;
    std::uint32_t depth_bits;
  };

  [[nodiscard]] RELUME_PORTABLE Surface nearest_surface(int x, int y, DepthKind kind) const {
    const int left = math::at_least(x - 1, 0), right = math::at_most(x + 1, picture.width - 1);
    const int above = math::at_least(y - 1, 0), below = math::at_most(y + 1, picture.height - 1);
    const auto look = [&](int at_x, int at_y) {
      return Surface{at_x, at_y, depth.image.scalar_bits(depth.column(at_x), depth.row(at_y))};
    };
    const Surface centre = look(x, y);
    const Surface first = look(left, above), second = look(right, above);
    const Surface third = look(left, below), fourth = look(right, below);

    const float away = kind == DepthKind::inverted ? -1 : 1;
    Surface nearest = centre;
    float least = away * depth.image.decode_scalar(centre.depth_bits);
    const auto consider = [&](Surface candidate) {
      const float value = away * depth.image.decode_scalar(candidate.depth_bits);
      if (value < least) nearest = candidate, least = value;
    };
    consider(first), consider(second), consider(third), consider(fourth);
    return nearest;
  }

  [[nodiscard]] RELUME_PORTABLE Origin origin(int x, int y, int motion_x, int motion_y) const {
    const Point vector =
        motion ? motion.image.vector(motion.column(motion_x), motion.row(motion_y)) : Point{};
    return moved(x, y, vector);
  }

  [[nodiscard]] RELUME_PORTABLE Recalled follow(int x, int y, int motion_x, int motion_y,
                                                DepthKind kind) const {
    const Origin from = origin(x, y, motion_x, motion_y);
    if (!from.found) return {};
    if (previous_distance && kind != DepthKind::unknown && was_hidden(from.position, distance(x, y, kind)))
      return {};
    return {true, filter(previous, from.position)};
  }
};

}  // namespace relume::frame
