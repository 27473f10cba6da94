#pragma once

#include "frame/readings.hpp"
#include "frame/supply.hpp"

// The proxy's brightness at halving sizes, for the motion search.
namespace relume::frame {

// Reads past an edge give the edge.
struct Brightness : Map<float> {
  [[nodiscard]] RELUME_PORTABLE float at(int x, int y) const { return (*this)(clamp_x(x), clamp_y(y)); }

  [[nodiscard]] RELUME_PORTABLE float shifted(int x, int y, Point vector) const {
    const Point whole = floor(vector), part = vector - whole;
    x += static_cast<int>(whole.x), y += static_cast<int>(whole.y);
    return mix(mix(at(x, y), at(x + 1, y), part.x), mix(at(x, y + 1), at(x + 1, y + 1), part.x), part.y);
  }
};

// Extent: the network's picture.
struct BrightnessStage {
  static constexpr const char* kernel = "frame_brightness";
  Source source;
  Map<Half4> shrunk;  // the proxy, if the network's picture is smaller than the caller's
  const Readings* readings;
  Brightness brightness;

  template <class Supply = DirectSupply>
  RELUME_PORTABLE void operator()(int x, int y, Supply&& supply = {}) const {
    brightness(x, y) =
        luminance(shrunk ? Half4{shrunk(x, y)}.rgb() : supply.read(source, x, y, readings->exposure).proxy);
  }
};

// Weights of 1, 3, 3, 1 along each axis: a plain mean of four would alias, and aliasing moves the wrong way.
// Extent: the coarse level.
struct HalveStage {
  static constexpr const char* kernel = "frame_halve";
  Brightness fine;
  Brightness coarse;

  RELUME_PORTABLE void operator()(int x, int y) const {
    const auto weigh = [](int first, auto read) {
      return 0.125F * (read(first - 1) + read(first + 2)) + 0.375F * (read(first) + read(first + 1));
    };
    coarse(x, y) =
        weigh(2 * y, [&](int row) { return weigh(2 * x, [&](int column) { return fine.at(column, row); }); });
  }
};

}  // namespace relume::frame
