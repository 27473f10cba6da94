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

    [[nodiscard]] RELUME_PORTABLE Rgb mean() const { return math::reciprocal(weight + 1e-30F) * gain; }
  };

  struct AllAlike {
    RELUME_PORTABLE float operator()(int /*x*/, int /*y*/) const { return 1; }
  };

  RELUME_PORTABLE void store(int x, int y, Rgb gain, float log_distance) const {
    (*this)(x, y) = {lanes(gain.r, gain.g), lanes(gain.b, log_distance)};
  }

  template <class Alike = AllAlike>
  RELUME_PORTABLE void add(Sum& sum, int x, int y, float weight, float log_distance,
                           Alike likeness = {}) const {
    x = clamp_x(x), y = clamp_y(y);
    const Half4 found = (*this)(x, y);
    const float gap = (found.a() - log_distance) * 8;  // 1 at about 9 %
    const float square = gap * gap;
    weight *= math::reciprocal(1 + square * square) * likeness(x, y);
    sum = {sum.gain + weight * found.rgb(), sum.weight + weight};
  }

  // Bilinear, among the four pixels that lie on the surface at that distance. Their centres are at +0.5.
  template <class Alike = AllAlike>
  [[nodiscard]] RELUME_PORTABLE Sum on_surface(Point position, float log_distance,
                                               Alike likeness = {}) const {
    const Point corner = floor(position - Point{0.5F, 0.5F}), part = position - Point{0.5F, 0.5F} - corner;
    const int x = static_cast<int>(corner.x), y = static_cast<int>(corner.y);
    Sum sum{};
    add(sum, x, y, (1 - part.x) * (1 - part.y), log_distance, likeness);
    add(sum, x + 1, y, part.x * (1 - part.y), log_distance, likeness);
    add(sum, x, y + 1, (1 - part.x) * part.y, log_distance, likeness);
    add(sum, x + 1, y + 1, part.x * part.y, log_distance, likeness);
    return sum;
  }
};

// Extent: the network's picture, as for the next two.
struct TakeGainStage {
  static constexpr const char* kernel = "frame_take_gain";
  Map<Half4> head;
  Map<Place> places;
  Readings* readings;
  Gains gains;

  RELUME_PORTABLE void operator()(int x, int y) const {
    const Half4 answer = head(x, y);
    const float distance = Place{places(x, y)}.distance();
    Rgb gain = each<in_range>(answer.rgb() + grey(answer.a()));
    if (!is_finite(answer.rgb()) || !math::is_finite(answer.a())) gain = {}, raise(readings->not_finite);
    gains.store(x, y, distance > 0 ? gain : Rgb{}, distance > 0 ? math::log2(distance) : float{Gains::sky});
  }

 private:
  RELUME_PORTABLE static float in_range(float octaves) { return math::clamp(octaves, -4.0F, 2.0F); }
};

// The network's windows leave steps of a few codes, which show on a plain wall. This evens out small steps
// within a surface, and larger ones where the picture has no edge to explain them.
struct SmoothGainStage {
  static constexpr const char* kernel = "frame_smooth_gain";
  static constexpr float small_step = 0.07F;   // in octaves
  static constexpr float plain_share = 0.25F;  // of a step that counts where the picture is flat
  static constexpr float edge_contrast = 0.03F;
  Gains gains;
  Map<Place> places;
  int stride;
  Gains smoothed;

  RELUME_PORTABLE void operator()(int x, int y) const {
    const Half4 own = gains(x, y);
    const float brightness = paint_brightness(x, y);
    Gains::Sum sum{};
    for (int tap = 0; tap < 25; ++tap) {
      const int across = tap % 5 - 2, down = tap / 5 - 2;
      const int at_x = gains.clamp_x(x + stride * across), at_y = gains.clamp_y(y + stride * down);
      const float contrast = math::abs(paint_brightness(at_x, at_y) - brightness) * (1 / edge_contrast);
      const float step = luminance(Half4{gains(at_x, at_y)}.rgb() - own.rgb()) * (1 / small_step) *
                         math::saturate(plain_share + contrast);
      const float nearness = (3 - math::abs(across)) * (3 - math::abs(down));
      gains.add(sum, at_x, at_y, nearness * math::exp2(-step * step), own.a());
    }
    smoothed.store(x, y, sum.mean(), own.a());
  }

 private:
  [[nodiscard]] RELUME_PORTABLE float paint_brightness(int x, int y) const {
    return luminance(Place{places(x, y)}.colour());
  }
};

// Blends the gain with that of the same surface in earlier frames.
struct SteadyGainStage {
  static constexpr const char* kernel = "frame_steady_gain";
  static constexpr float most_lag = 0.12F;  // in octaves; more would trail behind a moving shadow
  Gains gains;
  History history;
  float blend_scale;
  const Readings* readings;
  Gains steadied;

  RELUME_PORTABLE void operator()(int x, int y) const {
    const Half4 own = gains(x, y);
    Rgb gain = own.rgb();
    const Origin from = history.previous && readings->cut == 0 ? history.origin(x, y) : Origin{};
    if (from.found) {
      const Gains::Sum past = Gains{history.previous}.on_surface(from.position, own.a());
      const Rgb lag = past.mean() - gain;
      gain = gain + blend_scale * math::saturate(4 * past.weight) * each<limited>(lag);
    }
    steadied.store(x, y, gain, own.a());
  }

 private:
  RELUME_PORTABLE static float limited(float lag) {
    return math::clamp(lag, -float{most_lag}, float{most_lag});
  }
};

// How much a pixel of the network's picture looks like one of the caller's. The gain has steps at creases and
// at the edges of shadows, where the distance has none.
struct Likeness {
  Map<Half4> normals;
  Vector normal;
  float brightness;

  RELUME_PORTABLE float operator()(int x, int y) const {
    const Half4 found = normals(x, y);
    const Rgb other = found.rgb();
    const float turn = (1 - dot(normal, {other.r, other.g, other.b})) * 20;  // 1 at 18 degrees
    const float contrast = (found.a() - brightness) * 15;
    return math::reciprocal((1 + turn * turn) * (1 + contrast * contrast));
  }
};

// Brings the gain up along the frame's own edges. Extent: the caller's picture.
struct RelightStage {
  static constexpr const char* kernel = "frame_relight";
  Source source;
  DepthView view;
  Gains gains;
  Map<Half4> normals;
  Point step;  // the network's pixels in one of the caller's
  float strength;
  const Readings* readings;
  Delivery delivery;

  template <class Supply = DirectSupply>
  RELUME_PORTABLE void operator()(int x, int y, Supply&& supply = {}) const {
    const SourcePixel pixel = supply.read(source, x, y, readings->exposure);
    const float distance = view.distance(view.depth.column(x), view.depth.row(y), readings->depth_kind);
    Rgb change{};
    if (distance > 0) {
      const Rgb before = with_earlier(pixel.proxy, delivery.earlier, x, y);
      const Point position{(x + 0.5F) * step.x, (y + 0.5F) * step.y};
      // A normal costs more than all the rest. Without one, all normals are equally unlike.
      const Vector normal =
          is_near_crease(position) ? view.normal(x, y, distance, readings->depth_kind) : Vector{};
      const Rgb factor = each<math::exp2>(
          strength * gain_at(position, math::log2(distance), {normals, normal, luminance(before)}));
      change = saturate({factor.r * before.r, factor.g * before.g, factor.b * before.b}) - before;
    }
    delivery(x, y, source, pixel, change, readings->exposure);
  }

 private:
  // Whether the four normals around it differ by more than some 13 degrees.
  [[nodiscard]] RELUME_PORTABLE bool is_near_crease(Point position) const {
    const Point corner = floor(position - Point{0.5F, 0.5F});
    const auto at = [&](int across, int down) {
      return Half4{normals(normals.clamp_x(static_cast<int>(corner.x) + across),
                           normals.clamp_y(static_cast<int>(corner.y) + down))}
          .rgb();
    };
    const Rgb sum = at(0, 0) + at(1, 0) + at(0, 1) + at(1, 1);
    return sum.r * sum.r + sum.g * sum.g + sum.b * sum.b < 0.99F * 16;
  }

  [[nodiscard]] RELUME_PORTABLE Rgb gain_at(Point position, float log_distance,
                                            const Likeness& likeness) const {
    constexpr float enough = 0.05F, nothing = 1e-5F;
    const float found = gains.on_surface(position, log_distance).weight;
    Gains::Sum sum{found * gains.on_surface(position, log_distance, likeness).mean(), found};
    // The small picture may have missed a wire or a leaf here. It is sought further out, and else left alone.
    for (int index = 0; index < 16 && sum.weight < enough; index += 4) {
      const float reach = 1 + 0.25F * index, weight = 0.25F * (enough - sum.weight);
      const auto look = [&](float across, float down) {
        gains.add(sum, static_cast<int>(position.x + across), static_cast<int>(position.y + down), weight,
                  log_distance);
      };
      look(-reach, 0), look(reach, 0), look(0, -reach), look(0, reach);
    }
    return math::reciprocal(sum.weight + nothing) * sum.gain;
  }
};

}  // namespace relume::frame
