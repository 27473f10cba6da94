#pragma once

#include "frame/grade.hpp"
#include "frame/supply.hpp"

// Models run one after another. Each sees the proxy plus the sum of the changes before it, so a pixel that
// none changes keeps every bit.
namespace relume::frame {

// What becomes of a model's change, at the caller's size.
struct Delivery {
  Map<Half4> earlier;  // the sum so far; absent for the first model
  Map<Half4> kept;     // takes the new sum in place of the outputs. It may be `earlier`
  float intensity = 1;
  Grade grade;
  Outputs outputs;

  RELUME_PORTABLE void operator()(int x, int y, const Source& source, const SourcePixel& pixel, Rgb change,
                                  float exposure) const {
    if (earlier) change = change + Half4{earlier(x, y)}.rgb();
    if (grade.active || intensity != 1) {
      const Rgb changed = pixel.proxy + change;
      change = saturate(mix(pixel.proxy, grade.active ? grade(changed) : changed, intensity)) - pixel.proxy;
    }
    if (kept) {
      kept(x, y) = to_halves(change);
    } else {
      outputs.write(x, y, source, pixel, change, exposure);
    }
  }
};

RELUME_PORTABLE Rgb with_earlier(Rgb proxy, const Map<Half4>& earlier, int x, int y) {
  return earlier ? saturate(proxy + Half4{earlier(x, y)}.rgb()) : proxy;
}

}  // namespace relume::frame
