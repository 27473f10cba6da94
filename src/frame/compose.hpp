#pragma once

#include "frame/grade.hpp"
#include "frame/history.hpp"
#include "frame/supply.hpp"

namespace relume::frame {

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

  template <class Supply = DirectSupply>
  RELUME_PORTABLE void operator()(int x, int y, Supply&& supply = {}) const {
    const float exposure = readings->exposure;
    const DepthKind depth_kind = readings->depth_kind;
    const Half4 answer = head(x, y);
    const Recalled recalled = readings->cut != 0 ? Recalled{} : supply.recall(history, x, y, depth_kind);
    const SourcePixel pixel =
        shrunk ? SourcePixel{.proxy = Half4{shrunk(x, y)}.rgb()} : supply.read(source, x, y, exposure);

    Composed composed = composition(pixel.proxy, {answer.rgb(), answer.a()}, recalled);
    if (!is_finite(answer.rgb()) || !math::is_finite(answer.a())) {
      composed = {to_halves_toward_zero(pixel.proxy), {}};
      raise(readings->not_finite);
    }

    if (next_history) next_history(x, y) = composed.history;
    if (next_distance) next_distance(x, y) = history.distance_to_keep(x, y, depth_kind);
    if (kept_residual) {
      kept_residual(x, y) = to_halves(composed.residual);
    } else {
      outputs.write(x, y, source, pixel, composed.residual, exposure);
    }
  }
};

}  // namespace relume::frame
