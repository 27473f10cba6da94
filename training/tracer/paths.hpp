#pragma once

#include "frame/noise.hpp"
#include "frame/surroundings.hpp"
#include "view.hpp"

// Path-traced diffuse light. Each source has its own layers, so one render gives many mixtures of them.
namespace relume::training {

struct Layers {
  Rgb albedo, albedo_upward;           // the second is weighted by the normal's height
  Rgb sunlit, lamplit, sky;            // direct light as it reaches the camera
  Rgb from_sky, from_sun, from_lamps;  // indirect light as it reaches the surface
  float openness;                      // falls near other surfaces; it guides the removal of noise
  Vector normal;                       // these two are of the pixel's centre
  float distance;
};

class Random {
 public:
  RELUME_PORTABLE explicit Random(std::uint32_t seed) : state_(seed) {}
  RELUME_PORTABLE float operator()() {
    state_ = state_ * 747796405U + 2891336453U;
    return frame::uniform(state_) - 0x1p-24F;
  }

 private:
  std::uint32_t state_;
};

// With a density proportional to the cosine: the normal plus a point on the unit sphere.
RELUME_PORTABLE Vector scatter(Vector normal, float height, float turn) {
  const float y = 2 * height - 1, radius = math::sqrt(math::at_least(1 - y * y, 0.0F));
  return unit(normal + 0.999F * Vector{radius * math::cos_turns(turn), y, radius * math::sin_turns(turn)});
}

RELUME_PORTABLE void follow_path(const Moment& moment, Surface surface, Point first, Random& random,
                                 Layers& sums) {
  constexpr int most_bounces = 8;
  constexpr Vector blurred{0.05F, 0.05F, 0.05F};
  Rgb carried = frame::grey(1);
  Vector direction = scatter(surface.normal, first.x, first.y);
  for (int bounce = 0; bounce < most_bounces; ++bounce) {
    const Ray ray(surface.point, direction);
    const Hit hit = moment.trace(ray);
    if (bounce == 0) sums.openness += 0.15F + 0.85F * hit.distance / (hit.distance + 0.4F);
    if (hit.thing < 0) {
      sums.from_sky = sums.from_sky + times(carried, moment.view.sky(direction));
      return;
    }
    surface = moment.surface(ray, hit, blurred, blurred);
    carried = times(carried, surface.albedo);
    const Lamp& lamp = moment.view.lamps[static_cast<int>(random() * View::lamp_count)];
    sums.from_sun = sums.from_sun + times(carried, moment.sunlight(surface));
    sums.from_lamps = sums.from_lamps + View::lamp_count * times(carried, moment.lamplight(surface, lamp));
    const float survival = math::saturate(1.5F * largest(carried));
    if (random() >= survival) return;
    carried = (1 / survival) * carried;
    direction = scatter(surface.normal, random(), random());
  }
}

// Without paths, it finds only what a rasteriser would.
RELUME_PORTABLE Layers trace_layers(const Moment& moment, Size size, Point pixel, int paths_per_sample,
                                    std::uint32_t seed) {
  constexpr int samples = 5;  // one of them is the centre
  const Camera camera = moment.view.camera_at(moment.time);
  const Point step{2.0F / size.width, 2.0F / size.height};
  Random random(seed);
  const Point shift{random(), random()};
  const int paths = samples * paths_per_sample;
  Layers sums{};
  int traced = 0;
  for (int index = 0; index < samples; ++index) {
    const Point offset{(index - 2) / 5.0F, ((2 * index + 3) % 5 - 2) / 5.0F};
    const Point within = pixel + offset;
    const Ray ray(camera.eye, camera.ray({within.x * step.x - 1, within.y * step.y - 1}));
    const Hit hit = moment.trace(ray);
    constexpr float share = 1.0F / samples;
    if (hit.thing < 0) {
      sums.sky = sums.sky + share * moment.cloudy_sky(ray.direction);
      continue;
    }
    const Surface surface = moment.surface(ray, hit, 0.5F * step.x * camera.right, 0.5F * step.y * camera.up);
    if (index == samples / 2) sums.normal = surface.normal, sums.distance = hit.distance;
    const Rgb albedo = share * surface.albedo;
    sums.albedo = sums.albedo + albedo;
    sums.albedo_upward = sums.albedo_upward + surface.normal.y * albedo;
    sums.sunlit = sums.sunlit + times(albedo, moment.sunlight(surface));
    sums.lamplit = sums.lamplit + times(albedo, moment.lamplight(surface));
    for (int path = index; path < paths; path += samples, ++traced) {
      const Point first{(path + shift.x) / paths, frame::fraction(0.618034F * path + shift.y)};
      follow_path(moment, surface, first, random, sums);
    }
  }
  const float mean = 1.0F / math::at_least(traced, 1);
  sums.from_sky = mean * sums.from_sky;
  sums.from_sun = mean * sums.from_sun;
  sums.from_lamps = mean * sums.from_lamps;
  sums.openness *= mean;
  return sums;
}

}  // namespace relume::training
