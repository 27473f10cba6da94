#pragma once

#include "world.hpp"

// A camera in a scene, with the materials and the light that the scene has for it. training/views.py fills
// it.
namespace relume::training {

struct Material {
  Rgb base, gain;  // albedo = base + gain * texture
  float texture, texels_per_metre, gloss, glow;
};

struct Lamp {
  Vector place;
  Rgb light;
};

struct Camera {
  Vector eye, right, up, ahead;  // `right` and `up` reach the picture's edges, one unit ahead

  // `at` runs from -1 to 1 across the picture and down it.
  [[nodiscard]] RELUME_PORTABLE Vector ray(Point at) const { return ahead + at.x * right - at.y * up; }
  [[nodiscard]] RELUME_PORTABLE Point project(Vector offset) const {
    const float distance = math::at_least(dot(offset, ahead), 1e-3F);
    return {dot(offset, right) / (dot(right, right) * distance), -dot(offset, up) / (dot(up, up) * distance)};
  }
};

struct View {
  static constexpr int lamp_count = 3, material_count = 28;
  float scene;
  Camera camera;  // at time 0, which is the last frame
  Vector velocity, spin;
  float pace;  // of the things that move
  Vector sun;
  Rgb sunlight, horizon, zenith;
  float cloud_texture, cloudiness;
  Lamp lamps[lamp_count];
  Rgb ambient_above, ambient_below;  // a rasteriser's stand-in for indirect light
  float fog, anisotropy, mip_scale;
  float exposure, filmic, blend_power;  // samples are averaged as display codes to this power
  Material materials[material_count];

  [[nodiscard]] RELUME_PORTABLE Camera camera_at(float time) const {
    const float angle = time * math::sqrt(dot(spin, spin)) / 6.2831853F;
    const Vector axis = unit(spin);
    const auto turned = [&](Vector v) {
      const Vector along = dot(v, axis) * axis;
      return along + math::cos_turns(angle) * (v - along) + math::sin_turns(angle) * cross(axis, v);
    };
    return {camera.eye + time * velocity, turned(camera.right), turned(camera.up), turned(camera.ahead)};
  }

  [[nodiscard]] RELUME_PORTABLE Rgb sky(Vector direction) const {
    return mix(horizon, zenith, math::sqrt(math::saturate(direction.y)));
  }
};

struct Surface {
  Vector point;  // lifted a little, so that rays can start there
  Vector normal, velocity;
  Rgb albedo;
  float gloss, glow;
};

// One view at one time.
struct Moment {
  const World& world;
  const View& view;
  float time;

  [[nodiscard]] RELUME_PORTABLE Hit trace(const Ray& ray) const {
    return world.trace<false>(static_cast<int>(view.scene), time * view.pace, ray);
  }
  [[nodiscard]] RELUME_PORTABLE bool is_open(Vector from, Vector toward, float limit) const {
    return world.trace<true>(static_cast<int>(view.scene), time * view.pace, {from, toward}, limit).thing < 0;
  }

  // `across` and `down` are the steps to the neighbouring rays, which choose the mip map.
  [[nodiscard]] RELUME_PORTABLE Surface surface(const Ray& ray, const Hit& hit, Vector across,
                                                Vector down) const {
    const Thing& thing = world.things[hit.thing];
    const Material& material = view.materials[static_cast<int>(thing.material)];
    const Vector point = ray.origin + hit.distance * ray.direction;
    const Vector at_rest = point - time * view.pace * thing.velocity;
    Vector face, normal;
    Rgb colour = frame::grey(1);
    if (hit.triangle < 0) {
      face = normal = thing.normal_to_world(main_axis(thing.to_local(at_rest - thing.centre)));
    } else {
      const Triangle& triangle = world.triangles[hit.triangle];
      const Finish& finish = world.finishes[hit.triangle];
      face = thing.normal_to_world(cross(triangle.first_edge, triangle.second_edge));
      normal = thing.normal_to_world((1 - hit.u - hit.v) * finish.normals[0] + hit.u * finish.normals[1] +
                                     hit.v * finish.normals[2]);
      colour = finish.colour;
    }
    if (dot(face, ray.direction) > 0) face = -1 * face;
    if (dot(normal, face) < 0) normal = -1 * normal;

    const Vector side = main_axis(thing.along_axes(face));
    const auto texels = [&](Vector v) {
      const Vector p = material.texels_per_metre * thing.along_axes(v);
      return Point{side.x != 0 ? p.z : p.x, side.y != 0 ? p.z : -p.y};
    };
    const float facing = math::at_most(dot(face, ray.direction), -1e-4F);
    const auto footprint = [&](Vector step) {
      return texels(hit.distance * (step - dot(face, step) / facing * ray.direction));
    };
    const Rgb texture = world.sample(static_cast<int>(material.texture), texels(at_rest), footprint(across),
                                     footprint(down), view.anisotropy);
    const Rgb albedo = 0.9F * saturate(times(colour, material.base + times(material.gain, texture)));
    const Vector lifted = point + (1e-3F + 1e-4F * hit.distance) * face;
    return {lifted, normal, view.pace * thing.velocity, albedo, material.gloss, material.glow};
  }

  [[nodiscard]] RELUME_PORTABLE Rgb sunlight(const Surface& surface) const {
    const float cosine = dot(surface.normal, view.sun);
    const bool lit = cosine > 0 && view.sunlight.g > 0 && is_open(surface.point, view.sun, 1e4F);
    return lit ? cosine * view.sunlight : Rgb{};
  }

  [[nodiscard]] RELUME_PORTABLE Rgb lamplight(const Surface& surface, const Lamp& lamp) const {
    const Vector toward = lamp.place - surface.point;
    const float cosine = dot(surface.normal, unit(toward));
    const bool lit = cosine > 0 && lamp.light.g > 0 && is_open(surface.point, toward, 1);
    return lit ? cosine / (0.5F + dot(toward, toward)) * lamp.light : Rgb{};
  }

  [[nodiscard]] RELUME_PORTABLE Rgb lamplight(const Surface& surface) const {
    Rgb sum{};
    for (const Lamp& lamp : view.lamps) sum = sum + lamplight(surface, lamp);
    return sum;
  }

  [[nodiscard]] RELUME_PORTABLE Rgb cloudy_sky(Vector ray) const {
    const Vector direction = unit(ray);
    const float scale = 24 / (math::abs(direction.y) + 0.2F);
    const Rgb cloud =
        world.bilinear(static_cast<int>(view.cloud_texture), 1, {scale * direction.x, scale * direction.z});
    const float cover = math::saturate(view.cloudiness * cloud.g);
    return mix(view.sky(direction), frame::grey(1.3F * largest(view.horizon)), cover);
  }

 private:
  RELUME_PORTABLE static Vector main_axis(Vector v) {
    const float x = math::abs(v.x), y = math::abs(v.y), z = math::abs(v.z);
    if (x > y && x > z) return {v.x, 0, 0};
    return y > z ? Vector{0, v.y, 0} : Vector{0, 0, v.z};
  }
};

// One of `count` evenly spread offsets within a pixel, from a Fibonacci lattice. A single one is the centre.
RELUME_PORTABLE Point lattice(int index, int count) {
  const int stride = static_cast<int>(count * 0.618034F + 0.5F);
  return {(index + 0.5F) / count - 0.5F, (index * stride % count + 0.5F) / count - 0.5F};
}

}  // namespace relume::training
