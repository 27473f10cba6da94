#pragma once

#include "frame/history.hpp"
#include "frame/source.hpp"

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

struct Composed {
  Half4 history;  // free of style and intensity
  Rgb residual;
};

struct Composition {
  float head_gain = 0.25F;
  float blend_scale = 0;
  float intensity = 1;
  Grade grade;

  // The head holds a change of colour, and the logit of the history's share.
  RELUME_PORTABLE Composed operator()(Rgb proxy, Rgba head, Recalled recalled) const {
    Rgb blended = saturate(proxy + head_gain * head.rgb);
    if (recalled.found) {
      const float share = math::saturate(blend_scale * math::reciprocal(1 + math::exp(-head.a)));
      blended = mix(blended, recalled.colour, share);
    }
    const Half4 stored = to_halves_toward_zero(blended);
    const Rgb styled = grade.active ? grade(stored.rgb()) : blended;
    const Rgb shown = !grade.active && intensity == 1 ? styled : saturate(mix(proxy, styled, intensity));
    return {stored, shown - proxy};
  }
};

// Blend, history and export in one kernel. Extent: the network's picture.
struct ComposeStage {
  static constexpr const char* kernel = "frame_compose";
  Source source;
  Map<Half4> shrunk;
  Map<Half4> head;
  History history;
  Composition composition;
  Readings* readings;
  Map<Half4> next_history;
  Map<float> next_distance;
  Map<Half4> kept_residual;  // if present, an ExportStage writes the outputs later. It may be `shrunk`
  Outputs outputs;

  RELUME_PORTABLE void operator()(int x, int y) const {
    const float exposure = readings->exposure;
    const DepthKind depth_kind = readings->depth_kind;
    const Half4 answer = head(x, y);
    const Recalled recalled = readings->cut != 0 ? Recalled{} : history.recall(x, y, depth_kind);
    SourcePixel pixel{};
    if (shrunk) {
      pixel.proxy = Half4{shrunk(x, y)}.rgb();
    } else {
      pixel = source.read(x, y, exposure);
    }

    Composed composed = composition(pixel.proxy, {answer.rgb(), answer.a()}, recalled);
    if (!is_finite(answer.rgb()) || !math::is_finite(answer.a())) {
      composed = {to_halves_toward_zero(pixel.proxy), {}};
      raise(readings->not_finite);
    }

    if (next_history) next_history(x, y) = composed.history;
    if (next_distance) {
      // Without depth, nothing counts as a cover in the next frame.
      next_distance(x, y) = depth_kind == DepthKind::unknown ? 0x1p127F : history.distance(x, y, depth_kind);
    }
    if (kept_residual) {
      kept_residual(x, y) = to_halves(composed.residual);
    } else {
      outputs.write(x, y, source, pixel, composed.residual, exposure);
    }
  }

  // Many threads may store this same value at once.
  RELUME_PORTABLE static void raise(std::uint32_t& flag) {
#if defined(__CUDACC__)
    flag = 1;
#else
    __atomic_store_n(&flag, 1, __ATOMIC_RELAXED);
#endif
  }
};

}  // namespace relume::frame
