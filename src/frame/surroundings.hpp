#pragma once

#include "frame/features.hpp"
#include "frame/places.hpp"

// The lanes `surroundings`: a screen-space estimate of what stands around each pixel. The training package
// compiles these same stages, so a change here calls for a new model.
namespace relume::frame {

// Zero for the sky, so that sums count only surfaces.
struct Surroundings {
  float solid;
  float log_distance;
  float brightness;
  float open_sky;    // how much sky shows above the horizon
  PackedRgb hidden;  // the share of the hemisphere that near, middle and far things hide
  PackedRgb bounce;  // the light of those things
};

RELUME_PORTABLE Surroundings operator+(const Surroundings& p, const Surroundings& q) {
  return {p.solid + q.solid,           p.log_distance + q.log_distance,
          p.brightness + q.brightness, p.open_sky + q.open_sky,
          p.hidden + q.hidden,         p.bounce + q.bounce};
}

RELUME_PORTABLE float fraction(float value) { return value - math::floor(value); }

// Walks outward in each direction, and credits every rise of the horizon to the sample that caused it.
// Extent: the network's picture.
struct HorizonStage {
  static constexpr const char* kernel = "frame_horizons";
  static constexpr int directions = 12, steps_in_a_band = 4, steps = 3 * steps_in_a_band;
  static constexpr float first_radius = 1.2F;  // in pixels
  static constexpr float reach = 0.6F;         // of the picture's mean side
  Map<Place> places;
  Map<Half4> normals;
  float pixel_slope;  // a pixel's side, one unit ahead
  Map<Surroundings> surroundings;

  RELUME_PORTABLE void operator()(int x, int y) const {
    const Place own = places(x, y);
    if (!own.is_solid()) {
      surroundings(x, y) = {};
      return;
    }
    const Rgb stored = Half4{normals(x, y)}.rgb();
    const Vector normal{stored.r, stored.g, stored.b};
    const float per_distance = math::reciprocal(own.point.z);
    const float last_radius = reach * math::sqrt(static_cast<float>(places.size.width * places.size.height));
    const float octaves = math::log2(math::at_least(last_radius / first_radius, 1.0F)) / steps;
    const float growth = math::exp2(octaves);
    // Neighbours look between each other's samples. Integers make the pattern the same on every device.
    const float turn = static_cast<float>((x * 193 + y * 146) & 255) / 256;
    const float stride = static_cast<float>((x * 106 + y * 187) & 255) / 256;

    float open_sky = 0;
    Rgb hidden{}, bounce{};
    for (int direction = 0; direction < directions; ++direction) {
      const float angle = (direction + turn) / directions - 0.5F;
      const Point heading{math::cos_turns(angle), math::sin_turns(angle)};
      float radius = first_radius * math::exp2(octaves * fraction(stride + 0.618034F * direction));
      float horizon = 0;  // the square of its sine, which is the share of diffuse light below it
      const auto walk_band = [&] {
        const float start = horizon;
        for (int step = 0; step < steps_in_a_band; ++step, radius *= growth) {
          const Place other = places(places.clamp_x(static_cast<int>(x + 0.5F + radius * heading.x)),
                                     places.clamp_y(static_cast<int>(y + 0.5F + radius * heading.y)));
          const Vector toward = other.is_solid() ? per_distance * (other.point - own.point) : other.point;
          const float sine = math::at_least(dot(normal, unit(toward)) - 0.03F, 0.0F);
          // Something far in front is more likely a post with air behind it than a wall.
          const float ahead = math::at_least(-toward.z, 0.0F) * math::reciprocal(2 * radius * pixel_slope);
          const float rise =
              math::at_least(sine * sine * math::reciprocal(1 + ahead * ahead) - horizon, 0.0F);
          const float solid_rise = other.is_solid() ? rise : 0;
          const Rgb code = other.colour();
          bounce = bounce + solid_rise * Rgb{code.r * code.r, code.g * code.g, code.b * code.b};
          horizon += solid_rise;
          open_sky += rise - solid_rise;
        }
        return horizon - start;
      };
      hidden = hidden + Rgb{walk_band(), walk_band(), walk_band()};
    }
    constexpr float share = 1.0F / directions;
    surroundings(x, y) = {1,
                          math::log2(own.point.z),
                          luminance(own.colour()),
                          share * open_sky,
                          share * hidden,
                          share * bounce};
  }
};

// Adds up blocks of a map. Extent: `sums`.
struct SumSurroundingsStage {
  static constexpr const char* kernel = "frame_sum_surroundings";
  static constexpr int rounds = 3;
  Map<Surroundings> parts;
  Map<Surroundings> sums;

  // The size of the sums after so many rounds: at last one value, and before that at most 48 by 48.
  RELUME_PORTABLE static Size size_after(int round) {
    const int side = round == 1 ? 48 : round == 2 ? 6 : 1;
    return {side, side};
  }

  RELUME_PORTABLE void operator()(int x, int y) const {
    const int width = divide_up(parts.size.width, sums.size.width);
    const int height = divide_up(parts.size.height, sums.size.height);
    Surroundings sum{};
    for (int row = y * height; row < math::at_most((y + 1) * height, parts.size.height); ++row) {
      for (int column = x * width; column < math::at_most((x + 1) * width, parts.size.width); ++column) {
        sum = sum + parts(column, row);
      }
    }
    sums(x, y) = sum;
  }
};

// A game's ambient term is right on average, so several lanes say how a pixel departs from the picture's
// mean. Extent: the field.
struct SurroundingLanesStage {
  static constexpr const char* kernel = "frame_surrounding_lanes";
  Map<Place> places;
  Map<Half4> normals;
  Map<Surroundings> surroundings;
  const Surroundings* total;
  Map<Features> features;

  RELUME_PORTABLE void operator()(int field_x, int field_y) const {
    const int x = mirror(field_x, places.size.width), y = mirror(field_y, places.size.height);
    const Surroundings own = surroundings(x, y), all = *total;
    const float mean = math::reciprocal(math::at_least(all.solid, 1.0F));
    const float sky_share = 1 - all.solid / static_cast<float>(places.size.width * places.size.height);

    const Rgb colour = 2 * Place{places(x, y)}.colour() - grey(1);
    const Rgb normal = Half4{normals(x, y)}.rgb();
    const float depth =
        own.solid > 0 ? math::clamp(own.log_distance - mean * all.log_distance, -4.0F, 4.0F) : 5;
    const float enclosure = sum_of(own.hidden) - own.solid * mean * sum_of(all.hidden);
    const Rgb bounce = 3 * (each<math::sqrt>(own.bounce) - own.solid * each<math::sqrt>(mean * all.bounce));
    features(field_x, field_y) = {
        {lanes(1 - 2 * sky_share, 4 * mean * all.brightness - 1.5F), lanes(colour.r, colour.g),
         lanes(colour.b, normal.r), lanes(normal.g, normal.b)},
        {lanes(0.5F * depth, 5 * own.hidden.r), lanes(5 * own.hidden.g, 5 * enclosure),
         lanes(bounce.r, bounce.g), lanes(bounce.b, 2 * math::sqrt(own.open_sky))}};
  }

 private:
  RELUME_PORTABLE static float sum_of(Rgb p) { return p.r + p.g + p.b; }
};

}  // namespace relume::frame
