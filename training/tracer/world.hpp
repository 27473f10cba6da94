#pragma once

#include "tree.hpp"

// The scenes, as training/world.py lays them out, and what a ray meets in them. y is up; lengths are metres.
namespace relume::training {

using frame::Point;
using frame::Rgb;

RELUME_PORTABLE Rgb times(Rgb p, Rgb q) { return {p.r * q.r, p.g * q.g, p.b * q.b}; }

struct Triangle {
  Vector corner, first_edge, second_edge;
};

struct Finish {
  Vector normals[3];
  Rgb colour;
};

// Where a tree's nodes and items begin.
struct Tree {
  int node, item;
};

// A shape, which fills the cube from -1 to 1, put into a scene. Shape 0 is that cube and has no triangles.
struct alignas(16) Thing {
  Vector centre;
  Vector axes[3];
  Vector per_half_size;
  Vector velocity;  // in a frame
  float shape, material;

  [[nodiscard]] RELUME_PORTABLE Vector along_axes(Vector v) const {
    return {dot(v, axes[0]), dot(v, axes[1]), dot(v, axes[2])};
  }
  [[nodiscard]] RELUME_PORTABLE Vector to_local(Vector v) const {
    return times(along_axes(v), per_half_size);
  }
  [[nodiscard]] RELUME_PORTABLE Vector normal_to_world(Vector local) const {
    const Vector n = times(local, per_half_size);
    return unit(n.x * axes[0] + n.y * axes[1] + n.z * axes[2]);
  }
};

struct Hit {
  float distance = 1e5F;
  int thing = -1, triangle = -1;
  float u = 0, v = 0;
};

struct World {
  static constexpr int texture_side = 128, texture_levels = 8;
  static constexpr int texture_texels = (4 * texture_side * texture_side - 1) / 3;
  const Node* shape_nodes;
  const Tree* shapes;
  const Triangle* triangles;
  const Finish* finishes;
  const Node* scene_nodes;
  const Tree* scenes;
  const Thing* things;
  const std::uint32_t* textures;  // each with its mip maps; a byte is the root of the albedo

  // With `any`, the first hit found ends the search and has distance zero.
  template <bool any>
  [[nodiscard]] RELUME_PORTABLE Hit trace(int scene, float time, const Ray& ray, float limit = 1e5F) const {
    Hit hit{limit};
    const Tree tree = scenes[scene];
    walk(scene_nodes + tree.node, ray, hit.distance, [&](int item) {
      const Thing& thing = things[tree.item + item];
      const Ray local(thing.to_local(ray.origin - thing.centre - time * thing.velocity),
                      thing.to_local(ray.direction));
      if (thing.shape == 0) {
        const float distance = local.entry({-1, -1, -1}, {1, 1, 1});
        if (distance > 0 && distance < hit.distance) hit = {any ? 0 : distance, tree.item + item};
        return;
      }
      const Tree shape = shapes[static_cast<int>(thing.shape)];
      walk(shape_nodes + shape.node, local, hit.distance, [&](int face) {
        const Triangle& triangle = triangles[shape.item + face];
        const Vector offset = local.origin - triangle.corner;
        const Vector p = cross(local.direction, triangle.second_edge), q = cross(offset, triangle.first_edge);
        const float scale = 1 / dot(triangle.first_edge, p);
        const float u = scale * dot(offset, p), v = scale * dot(local.direction, q);
        const float distance = scale * dot(triangle.second_edge, q);
        if (u >= 0 && v >= 0 && u + v <= 1 && distance > 0 && distance < hit.distance) {
          hit = {any ? 0 : distance, tree.item + item, shape.item + face, u, v};
        }
      });
    });
    return hit;
  }

  // `at` is in texels of the finest level.
  [[nodiscard]] RELUME_PORTABLE Rgb bilinear(int texture, int level, Point at) const {
    const int side = texture_side >> level;
    const std::uint32_t* texels =
        textures + texture * texture_texels + 4 * (texture_side * texture_side - side * side) / 3;
    const Point position = (1.0F / static_cast<float>(1 << level)) * at - Point{0.5F, 0.5F};
    const Point whole = floor(position), part = position - whole;
    const auto texel = [&](int right, int down) {
      const int x = (static_cast<int>(whole.x) + right) & (side - 1);
      const int y = (static_cast<int>(whole.y) + down) & (side - 1);
      const Rgb root = frame::codec::from_packed_unorm<8>(texels[y * side + x], false).rgb;
      return times(root, root);
    };
    return mix(mix(texel(0, 0), texel(1, 0), part.x), mix(texel(0, 1), texel(1, 1), part.x), part.y);
  }

  // As a GPU's sampler: trilinear, with up to `anisotropy` taps along the footprint's longer side.
  [[nodiscard]] RELUME_PORTABLE Rgb sample(int texture, Point at, Point across, Point down,
                                           float anisotropy) const {
    const float width = math::sqrt(across.x * across.x + across.y * across.y) + 1e-6F;
    const float height = math::sqrt(down.x * down.x + down.y * down.y) + 1e-6F;
    const float longer = math::at_least(width, height), shorter = math::at_most(width, height);
    const float stretch = math::clamp(longer / math::at_least(shorter, 1.0F), 1.0F, anisotropy);
    const float level = math::clamp(math::log2(longer / stretch), 0.0F, texture_levels - 1.001F);
    const int taps = static_cast<int>(stretch + 0.7F), finer = static_cast<int>(level);
    Rgb sum{};
    for (int tap = 0; tap < taps; ++tap) {
      const Point where = at + ((tap + 0.5F) / taps - 0.5F) * (width > height ? across : down);
      Rgb value = bilinear(texture, finer, where);
      if (level > 0) value = mix(value, bilinear(texture, finer + 1, where), level - finer);
      sum = sum + value;
    }
    return (1.0F / taps) * sum;
  }
};

}  // namespace relume::training
