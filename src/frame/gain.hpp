#pragma once

#include "frame/delivery.hpp"
#include "frame/places.hpp"

// The head `gain`: a factor on each channel of the proxy, in octaves. It is smooth within a surface, so a
// small picture of it can light a frame of any size.
namespace relume::frame {

// A pixel's gain, and in alpha the octaves of its distance.
struct Gains : Map<Half4> {
  static constexpr float sky = 1000;

  struct Sum {
    Rgb gain;
    float weight;
  };

  RELUME_PORTABLE void add(Sum& sum, int x, int y, float weight, float log_distance) const {
    const Half4 found = (*this)(clamp_x(x), clamp_y(y));
    const float gap = (found.a() - log_distance) * 8,
                square = gap * gap;  // the same surface within about 9 %
    weight *= math::reciprocal(1 + square * square);
    sum = {sum.gain + weight * found.rgb(), sum.weight + weight};
  }

  // Bilinear, among the four pixels that lie on the surface at that distance. Their centres are at +0.5.
  [[nodiscard]] RELUME_PORTABLE Sum on_surface(Point position, float log_distance) const {
    const Point corner = floor(position - Point{0.5F, 0.5F}), part = position - Point{0.5F, 0.5F} - corner;
    const int x = static_cast<int>(corner.x), y = static_cast<int>(corner.y);
    Sum sum{};
    add(sum, x, y, (1 - part.x) * (1 - part.y), log_distance);
    add(sum, x + 1, y, part.x * (1 - part.y), log_distance);
    add(sum, x, y + 1, (1 - part.x) * part.y, log_distance);
    add(sum, x + 1, y + 1, part.x * part.y, log_distance);
    return sum;
  }
};

// Blends the gain with that of the same surface in earlier frames. Extent: the network's picture.
struct SteadyGainStage {
  static constexpr const char* kernel = "frame_steady_gain";
  static constexpr float most_lag = 0.12F;  // in octaves; more would trail behind a moving shadow
  Map<Half4> head;
  Map<Place> places;
  History history;
  float blend_scale;
  Readings* readings;
  Gains gains;

  RELUME_PORTABLE void operator()(int x, int y) const {
    const Half4 answer = head(x, y);
    const float distance = Place{places(x, y)}.distance();
    const float log_distance = distance > 0 ? math::log2(distance) : float{Gains::sky};
    Rgb gain = each<in_range>(answer.rgb() + grey(answer.a()));
    if (!is_finite(answer.rgb()) || !math::is_finite(answer.a())) gain = {}, raise(readings->not_finite);

    const Origin from = history.previous && readings->cut == 0 ? history.origin(x, y) : Origin{};
    if (from.found) {
      const Gains::Sum past = Gains{history.previous}.on_surface(from.position, log_distance);
      const Rgb lag = math::reciprocal(past.weight + 1e-9F) * past.gain - gain;
      gain = gain + blend_scale * math::saturate(4 * past.weight) * each<limited>(lag);
    }
    if (!(distance > 0)) gain = {};
    gains(x, y) = {lanes(gain.r, gain.g), lanes(gain.b, log_distance)};
  }

 private:
  RELUME_PORTABLE static float in_range(float octaves) { return math::clamp(octaves, -4.0F, 2.0F); }
  RELUME_PORTABLE static float limited(float lag) {
    return math::clamp(lag, -float{most_lag}, float{most_lag});
  }
};

// Brings the gain up along the edges of the depth. Extent: the caller's picture.
struct RelightStage {
  static constexpr const char* kernel = "frame_relight";
  Source source;
  DepthView view;
  Gains gains;
  Point step;  // the network's pixels in one of the caller's
  float strength;
  const Readings* readings;
  Delivery delivery;

  RELUME_PORTABLE void operator()(int x, int y) const {
    const SourcePixel pixel = source.read(x, y, readings->exposure);
    const float distance = view.distance(view.depth.column(x), view.depth.row(y), readings->depth_kind);
    Rgb change{};
    if (distance > 0) {
      const Rgb factor = each<math::exp2>(
          strength * gain_at({(x + 0.5F) * step.x, (y + 0.5F) * step.y}, math::log2(distance)));
      const Rgb before = with_earlier(pixel.proxy, delivery.earlier, x, y);
      change = saturate({factor.r * before.r, factor.g * before.g, factor.b * before.b}) - before;
    }
    delivery(x, y, source, pixel, change, readings->exposure);
  }

 private:
  [[nodiscard]] RELUME_PORTABLE Rgb gain_at(Point position, float log_distance) const {
    constexpr float enough = 0.05F, nothing = 1e-5F;
    Gains::Sum sum = gains.on_surface(position, log_distance);
    // The small picture may have missed a wire or a leaf here. It is sought further out, and else left alone.
    for (int index = 0; index < 16 && sum.weight < enough; index += 4) {
      const float far = 1 + 0.25F * index, weight = 0.25F * (enough - sum.weight);
      const auto look = [&](float across, float down) {
        gains.add(sum, static_cast<int>(position.x + across), static_cast<int>(position.y + down), weight,
                  log_distance);
      };
      look(-far, 0), look(far, 0), look(0, -far), look(0, far);
    }
    return math::reciprocal(sum.weight + nothing) * sum.gain;
  }
};

}  // namespace relume::frame
