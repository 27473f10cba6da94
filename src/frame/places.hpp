#pragma once

#include "frame/history.hpp"

// From a depth buffer to points and normals in the camera's space: x right, y up, z ahead.
// Only directions and ratios of lengths are used, so the scene may have any unit.
namespace relume::frame {

struct Vector {
  float x, y, z;
};

RELUME_PORTABLE Vector operator-(Vector p, Vector q) { return {p.x - q.x, p.y - q.y, p.z - q.z}; }
RELUME_PORTABLE Vector operator*(float factor, Vector p) {
  return {factor * p.x, factor * p.y, factor * p.z};
}
RELUME_PORTABLE float dot(Vector p, Vector q) { return p.x * q.x + p.y * q.y + p.z * q.z; }
RELUME_PORTABLE Vector cross(Vector p, Vector q) {
  return {p.y * q.z - p.z * q.y, p.z * q.x - p.x * q.z, p.x * q.y - p.y * q.x};
}
RELUME_PORTABLE Vector unit(Vector p) { return math::reciprocal(math::sqrt(dot(p, p) + 1e-36F)) * p; }

// What a pixel shows, as one 16-byte load. The sky's point is its direction.
struct alignas(16) Place {
  static constexpr std::uint32_t solid_bit = 1U << 31;
  Vector point;
  std::uint32_t paint;  // the proxy in 10 bits a channel, and `solid_bit`

  [[nodiscard]] RELUME_PORTABLE bool is_solid() const { return (paint & solid_bit) != 0; }
  [[nodiscard]] RELUME_PORTABLE Rgb colour() const { return codec::from_packed_unorm<10>(paint, false).rgb; }
  [[nodiscard]] RELUME_PORTABLE float distance() const { return is_solid() ? point.z : 0; }
};

// The depth image, seen through the camera.
struct DepthView {
  Guide depth;
  DepthRange range;
  Point slopes;         // the tangents of half the field of view
  Guide given_normals;  // optional: x right, y up, z toward the camera

  // Zero for the sky, and for a value that is no distance.
  [[nodiscard]] RELUME_PORTABLE float distance(int column, int row, DepthKind kind) const {
    if (kind == DepthKind::unknown) return 0;
    const float value = depth.image.scalar(column, row);
    if (kind == DepthKind::standard && value >= 1) return 0;
    if (kind == DepthKind::inverted && value <= 0) return 0;
    if (depth.image.format == Format::r16f && value >= largest_half) return 0;
    const float found = range.distance(value, kind);
    return found > 1e-6F && found < 1e9F ? found : 0;
  }

  // Through a texel's centre, one unit ahead.
  [[nodiscard]] RELUME_PORTABLE Vector ray(int column, int row) const {
    const Size size = depth.image.size;
    return {slopes.x * (2 * column + 1 - size.width) * math::reciprocal(static_cast<float>(size.width)),
            slopes.y * (size.height - 2 * row - 1) * math::reciprocal(static_cast<float>(size.height)), 1};
  }

  // Of a pixel that is not sky.
  [[nodiscard]] RELUME_PORTABLE Vector normal(int x, int y, float ahead, DepthKind kind) const {
    if (given_normals) {
      const Rgb stored = given_normals.image.colour(given_normals.column(x), given_normals.row(y)).rgb;
      const Vector given = unit({stored.r, stored.g, -stored.b});
      if (is_finite(stored) && dot(given, given) > 0.5F) return given;
    }
    const int column = depth.column(x), row = depth.row(y);
    const int across = math::at_least(static_cast<int>(math::floor(depth.texels_per_pixel.x + 0.5F)), 1);
    const int down = math::at_least(static_cast<int>(math::floor(depth.texels_per_pixel.y + 0.5F)), 1);
    return unit(
        cross(tangent(column, row, across, 0, ahead, kind), tangent(column, row, 0, down, ahead, kind)));
  }

 private:
  // Toward whichever neighbour lies more nearly on the same surface, in units of the distance.
  [[nodiscard]] RELUME_PORTABLE Vector tangent(int column, int row, int across, int down, float ahead,
                                               DepthKind kind) const {
    constexpr float nothing = 1e9F, gap = 1.05F;
    const auto ratio = [&](int at_x, int at_y) {
      const Size size = depth.image.size;
      if (at_x < 0 || at_y < 0 || at_x >= size.width || at_y >= size.height) return nothing;
      const float other = distance(at_x, at_y, kind);
      return other > 0 ? other * math::reciprocal(ahead) : nothing;
    };
    const float before = ratio(column - across, row - down), after = ratio(column + across, row + down);
    const Vector own = ray(column, row), next = ray(column + across, row + down);
    if (before > gap && after > gap) return next - own;  // a wire or a post faces the camera
    if (math::abs(before - 1) < math::abs(after - 1)) {
      return own - before * ray(column - across, row - down);
    }
    return after * next - own;
  }
};

// Extent: the network's picture.
struct PlaceStage {
  static constexpr const char* kernel = "frame_places";
  DepthView view;
  Map<Half4> proxy;
  const Readings* readings;
  Map<Place> places;
  Map<Half4> normals;  // with the proxy's luminance in alpha

  RELUME_PORTABLE void operator()(int x, int y) const {
    const DepthKind kind = readings->depth_kind;
    const int column = view.depth.column(x), row = view.depth.row(y);
    const float distance = view.distance(column, row, kind);
    const bool solid = distance > 0;
    const Rgb colour = Half4{proxy(x, y)}.rgb();
    const std::uint32_t paint = codec::to_packed_unorm<10>(colour, false, solid ? Place::solid_bit : 0);
    places(x, y) = {(solid ? distance : 1) * view.ray(column, row), paint};
    const Vector normal = solid ? view.normal(x, y, distance, kind) : Vector{};
    normals(x, y) = {lanes(normal.x, normal.y), lanes(normal.z, luminance(colour))};
  }
};

}  // namespace relume::frame
