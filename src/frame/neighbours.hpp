#pragma once

#include "frame/delivery.hpp"
#include "frame/features.hpp"

// The lanes `neighbours` and the head `filter`. The network sees only how a pixel differs from those around
// it and from its past, and answers with the weights of a small filter. So it cannot mark a flat area, and it
// has no noise. History holds inputs and never results, so equal frames give equal results.
namespace relume::frame {

inline constexpr float contrast_floor = 0.02F;

RELUME_PORTABLE float luma(Rgb p) { return 0.25F * (p.r + p.b) + 0.5F * p.g; }

// A pixel of a map, from which the others are measured. The edge is repeated.
struct Neighbourhood {
  const Map<Half4>& map;
  int x, y;
  Rgb own = Half4{map(x, y)}.rgb();

  [[nodiscard]] RELUME_PORTABLE Rgb step(int across, int down) const {
    return Half4{map(map.clamp_x(x + across), map.clamp_y(y + down))}.rgb() - own;
  }
  [[nodiscard]] RELUME_PORTABLE Rgb bend(int across, int down) const {
    return 0.5F * (step(-across, -down) + step(across, down));
  }
};

// Extent: the network's picture.
struct RecallStage {
  static constexpr const char* kernel = "frame_recall";
  Source source;
  Map<Half4> earlier;
  bool is_shrunk;  // then `colour` is filled already
  History history;
  const Readings* readings;
  Map<Half4> colour;
  Map<Half4> recalled;  // the average of earlier frames; where there is none, the colour

  template <class Supply = DirectSupply>
  RELUME_PORTABLE void operator()(int x, int y, Supply&& supply = {}) const {
    const Recalled past =
        readings->cut != 0 ? Recalled{} : supply.recall_dilated(history, x, y, readings->depth_kind);
    const Half4 now =
        is_shrunk
            ? colour(x, y)
            : to_halves(with_earlier(supply.read(source, x, y, readings->exposure).proxy, earlier, x, y));
    colour(x, y) = now;
    recalled(x, y) = past.found ? to_halves(past.colour) : now;
  }
};

// Extent: the field.
struct NeighbourLanesStage {
  static constexpr const char* kernel = "frame_neighbour_lanes";
  Map<Half4> colour;
  Map<Half4> recalled;
  Map<float> activity;  // the rms of the differences
  Map<Features> features;

  RELUME_PORTABLE void operator()(int field_x, int field_y) const {
    const int x = mirror(field_x, colour.size.width), y = mirror(field_y, colour.size.height);
    const Neighbourhood now{colour, x, y}, before{recalled, x, y};
    const Rgb left = now.step(-1, 0), right = now.step(1, 0), up = now.step(0, -1), down = now.step(0, 1);
    const Rgb past = before.own - now.own;
    const float steps[] = {luma(left),
                           luma(right),
                           luma(up),
                           luma(down),
                           luma(now.step(-1, -1)),
                           luma(now.step(1, -1)),
                           luma(now.step(-1, 1)),
                           luma(now.step(1, 1)),
                           0.5F * luma(now.bend(2, 0) + now.bend(0, 2)),
                           luma(past),
                           0.5F * luma(before.bend(1, 0) + before.bend(0, 1))};
    float power = 0;
    for (const float step : steps) power += step * step;
    power *= 1.0F / 11;
    if (x == field_x && y == field_y) activity(x, y) = math::sqrt(power);

    const float contrast = math::sqrt(power + contrast_floor * contrast_floor),
                scale = math::reciprocal(contrast);
    const auto two = [&](int first) { return lanes(scale * steps[first], scale * steps[first + 1]); };
    const auto chroma = [&](Rgb change) {
      const Rgb size = each<math::abs>(change - grey(luma(change)));
      return math::at_most(scale * (size.r + size.g + size.b), 4.0F);
    };
    features(field_x, field_y) = {
        {two(0), two(2), two(4), two(6)},
        {two(8), lanes(scale * steps[10], chroma(0.25F * (left + right + up + down))),
         lanes(chroma(past), 2 * luma(now.own) - 1),
         lanes(0.5F * math::log2(contrast * (1 / contrast_floor)) - 1, 1)}};
  }
};

// Extent: the network's picture.
struct FilterStage {
  static constexpr const char* kernel = "frame_filter";
  static constexpr float new_frame_share = 0.25F;
  Source source;
  Map<Half4> colour;
  Map<Half4> recalled;  // takes the change if the picture is shrunk, for an ExportStage to deliver
  bool is_shrunk;
  Map<float> activity;
  Map<Half4> head;
  float strength;
  float blend_scale;
  Guide mask;
  History history;
  Readings* readings;
  Map<Half4> next_history;
  Map<float> next_distance;
  Delivery delivery;

  template <class Supply = DirectSupply>
  RELUME_PORTABLE void operator()(int x, int y, Supply&& supply = {}) const {
    const Neighbourhood now{colour, x, y};
    const Half4 answer = head(x, y);
    const Rgb past = Half4{recalled(x, y)}.rgb() - now.own;

    // How colour changes with luma around here, so that a change of luma moves along the edge's own colours.
    Rgb low{}, high{}, tint{};
    float spread = 8 * contrast_floor * contrast_floor;
    const auto bend = [&](int across, int down) {
      const Rgb first = now.step(-across, -down), second = now.step(across, down);
      low = each<least>(low, each<least>(first, second));
      high = each<most>(high, each<most>(first, second));
      const float p = luma(first), q = luma(second);
      tint = tint + p * (first - grey(p)) + q * (second - grey(q));
      spread += p * p + q * q;
      return 0.5F * (first + second);
    };
    const Rgb across = bend(1, 0), down = bend(0, 1);
    bend(1, 1), bend(1, -1);
    const Rgb line = grey(1) + math::reciprocal(spread) * tint;

    const Rgb weights = answer.rgb();
    const float share = blend_scale * math::reciprocal(1 + math::exp(-answer.a()));
    const float masked = mask ? math::saturate(mask.image.colour(mask.column(x), mask.row(y)).rgb.b) : 1;
    Rgb change = weights.r * activity(x, y) * line + weights.g * across + weights.b * down + share * past;
    change = saturate(now.own + strength * masked * change) - now.own;
    if (!is_finite(weights) || !math::is_finite(answer.a())) change = {}, raise(readings->not_finite);

    if (next_history) {
      const Rgb slack = 0.25F * (high - low);
      const Rgb plausible = each<most>(low - slack, each<least>(past, high + slack));
      next_history(x, y) = to_halves(now.own + (1 - new_frame_share) * each<less_half_a_code>(plausible));
    }
    if (next_distance) next_distance(x, y) = history.distance_to_keep(x, y, readings->depth_kind);
    if (is_shrunk) {
      recalled(x, y) = to_halves(change);
    } else {
      delivery(x, y, source, supply.read(source, x, y, readings->exposure), change, readings->exposure);
    }
  }

 private:
  // So a still picture settles within 18 frames. A mere decay never ends, and its roundings flicker.
  RELUME_PORTABLE static float less_half_a_code(float past) {
    return past - math::clamp(past, -0.5F / 255, 0.5F / 255);
  }
  RELUME_PORTABLE static float least(float p, float q) { return math::at_most(p, q); }
  RELUME_PORTABLE static float most(float p, float q) { return math::at_least(p, q); }
};

}  // namespace relume::frame
