#pragma once

#include "frame/rgb.hpp"

namespace relume::frame {

// The look of the natural and cinematic styles.
struct Grade {
  bool active = false;
  float gain = 1;
  float contrast = 0;
  float saturation = 1;

  [[nodiscard]] RELUME_PORTABLE float shape(float code) const {
    const float v = math::saturate(math::saturate(code) * gain);
    return math::saturate(v + contrast * (v * v * (3 - 2 * v) - v));
  }
  RELUME_PORTABLE Rgb operator()(Rgb colour) const {
    const Rgb shaped{shape(colour.r), shape(colour.g), shape(colour.b)};
    return mix(grey(0.5F * (largest(shaped) + smallest(shaped))), shaped, saturation);
  }
};

RELUME_PORTABLE Grade grade_of(int style, float tone) {
  const float amount = math::saturate(tone);
  if (style == 0) return {};
  if (style == 1) return {true, math::exp2(-0.10F * amount), -0.25F * amount, 1 - 0.10F * amount};
  return {true, 1, 0, 1 - 0.15F * amount};
}

}  // namespace relume::frame
