#pragma once

#include "frame/delivery.hpp"
#include "frame/history.hpp"

// Below full model resolution the proxy goes down and only the residual comes back up, so the frame keeps all
// of its own detail.
namespace relume::frame {

// The pixels that one pixel of a smaller picture covers along an axis.
struct Footprint {
  float begin, end;
  int first, last;

  RELUME_PORTABLE Footprint(int index, float step, int pixels)
      : begin(index * step),
        end((index + 1) * step),
        first(static_cast<int>(begin)),
        last(math::at_most(-static_cast<int>(math::floor(-end)), pixels) - 1) {}

  [[nodiscard]] RELUME_PORTABLE float overlap(int pixel) const {
    return math::at_most(pixel + 1.0F, end) - math::at_least(static_cast<float>(pixel), begin);
  }
};

// Averages the proxy by area. Extent: the network's picture.
struct ShrinkStage {
  static constexpr const char* kernel = "frame_shrink";
  Source source;
  Point step;  // the caller's pixels in one of the network's
  const Readings* readings;
  Map<Half4> shrunk;
  Map<Half4> earlier;

  template <class Supply = DirectSupply>
  RELUME_PORTABLE void operator()(int x, int y, Supply&& supply = {}) const {
    const float exposure = readings->exposure;
    const Footprint across(x, step.x, source.image.size.width);
    const Footprint down(y, step.y, source.image.size.height);
    Rgb sum{};
    float area = 0;
    for (int row = down.first; row <= down.last; ++row) {
      for (int column = across.first; column <= across.last; ++column) {
        const float weight = across.overlap(column) * down.overlap(row);
        sum = sum +
              weight * with_earlier(supply.read(source, column, row, exposure).proxy, earlier, column, row);
        area += weight;
      }
    }
    shrunk(x, y) = to_halves(saturate(math::reciprocal(area) * sum));
  }
};

// Delivers a kept residual; with none, it delivers the frame untouched. Extent: the caller's
// picture.
struct ExportStage {
  static constexpr const char* kernel = "frame_export";
  Source source;
  Map<Half4> residual;
  Point step;                 // the residual's pixels in one of the caller's
  const Readings* made_with;  // those of the residual's frame
  Delivery delivery;

  template <class Supply = DirectSupply>
  RELUME_PORTABLE void operator()(int x, int y, Supply&& supply = {}) const {
    Rgb change{};
    float exposure = 1;
    if (made_with != nullptr) exposure = made_with->exposure;
    if (residual) {
      change = step.x == 1 && step.y == 1 ? Half4{residual(x, y)}.rgb()
                                          : filter(residual, {(x + 0.5F) * step.x, (y + 0.5F) * step.y});
    }
    delivery(x, y, source, supply.read(source, x, y, exposure), change, exposure);
  }
};

}  // namespace relume::frame
