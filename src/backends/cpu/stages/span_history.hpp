#pragma once

#include "frame/history.hpp"

namespace relume::frame {

// History's two recalls for a span of pixels. Each step is a loop of its own, so that all but the loads are
// vectorised.
class SpanHistory {
 public:
  // `history` must have a previous frame. It is a copy, so that the stage's address does not escape.
  [[gnu::noinline, gnu::flatten]] void locate(const History history, int left, int y, DepthKind kind,
                                              bool dilated) {
    Pixels surfaces;
    for (int index = 0; index < span_pixels; ++index) surfaces.x[index] = left + index, surfaces.y[index] = y;
    if (dilated && history.dilates(kind)) move_to_nearest(history, left, y, kind, surfaces);

    Vectors vectors{};
    if (history.motion) read_motion(history.motion, surfaces, vectors);

    for (int index = 0; index < span_pixels; ++index) {
      // GCC 12 would keep a const one in memory, and then not vectorise the loop.
      Origin from = history.moved(left + index, y, {vectors.x[index], vectors.y[index]});
      found_[index] = from.found ? 1 : 0;
      across_.position[index] = from.position.x, down_.position[index] = from.position.y;
    }
    across_.weigh();
    down_.weigh();
  }

  [[nodiscard]] Recalled recall(const History& history, int x, int y, DepthKind kind) const {
    const int index = x & (span_pixels - 1);
    const Point position{across_.position[index], down_.position[index]};
    if (found_[index] == 0) return {};
    const bool tests_depth = history.previous_distance && kind != DepthKind::unknown;
    if (tests_depth && history.was_hidden(position, history.distance(x, y, kind))) return {};

    const Map<Half4>& map = history.previous;
    const CubicTaps across = across_.taps(index), down = down_.taps(index);
    if (across.first < 0 || across.first > map.size.width - 4 || down.first < 0 ||
        down.first > map.size.height - 4) {
      return {true, filter(map, position)};
    }
    const Half4* corner = &map(across.first, down.first);
    const std::ptrdiff_t stride = map.size.width;
    return {true,
            filter(across, down, [=](int column, int row) { return corner[row * stride + column].rgb(); })};
  }

 private:
  struct Pixels {
    int x[span_pixels], y[span_pixels];
  };
  struct Vectors {
    float x[span_pixels], y[span_pixels];
  };
  struct Axis {
    float position[span_pixels];
    int first[span_pixels];
    float w0[span_pixels], w1[span_pixels], w2[span_pixels], w3[span_pixels];

    void weigh() {
      for (int index = 0; index < span_pixels; ++index) {
        const CubicTaps taps = cubic_taps(position[index]);
        first[index] = taps.first;
        w0[index] = taps.w0, w1[index] = taps.w1, w2[index] = taps.w2, w3[index] = taps.w3;
      }
    }
    [[nodiscard]] CubicTaps taps(int index) const {
      return {first[index], w0[index], w1[index], w2[index], w3[index]};
    }
  };

  // As History::nearest_surface.
  static void move_to_nearest(const History& history, int left, int y, DepthKind kind, Pixels& surfaces) {
    constexpr int count = span_pixels + 2;  // with one more on each side
    int xs[count], columns[count];
    for (int index = 0; index < count; ++index) {
      xs[index] = math::clamp(left + index - 1, 0, history.picture.width - 1);
      columns[index] = history.depth.column(xs[index]);
    }
    const int ys[]{math::at_least(y - 1, 0), y, math::at_most(y + 1, history.picture.height - 1)};
    float depths[3][count];
    for (int line = 0; line < 3; ++line) {
      const int row = history.depth.row(ys[line]);
      for (int index = 0; index < count; ++index)
        depths[line][index] = history.depth.image.scalar(columns[index], row);
    }

    const float away = kind == DepthKind::inverted ? -1 : 1;
    for (int index = 0; index < span_pixels; ++index) {
      int nearest_x = xs[index + 1], nearest_y = y;
      float least = away * depths[1][index + 1];
      const auto consider = [&](int across, int line) {
        const float value = away * depths[line][index + across];
        const int candidate = xs[index + across];
        const bool nearer = value < least;
        nearest_x = nearer ? candidate : nearest_x, nearest_y = nearer ? ys[line] : nearest_y;
        least = nearer ? value : least;
      };
      consider(0, 0), consider(2, 0), consider(0, 2), consider(2, 2);
      surfaces.x[index] = nearest_x, surfaces.y[index] = nearest_y;
    }
  }

  static void read_motion(const Guide& motion, const Pixels& pixels, Vectors& vectors) {
    Pixels texels;
    for (int index = 0; index < span_pixels; ++index) {
      texels.x[index] = motion.column(pixels.x[index]), texels.y[index] = motion.row(pixels.y[index]);
    }
    for (int index = 0; index < span_pixels; ++index) {
      const Point vector = motion.image.vector(texels.x[index], texels.y[index]);
      vectors.x[index] = vector.x, vectors.y[index] = vector.y;
    }
  }

  int found_[span_pixels];
  Axis across_, down_;
};

}  // namespace relume::frame
