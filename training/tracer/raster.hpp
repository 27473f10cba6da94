#pragma once

#include "frame/curves.hpp"
#include "view.hpp"

// What a forward renderer would draw: direct light, hard shadows, a hemisphere of ambient light, and fog.
namespace relume::training {

struct RasterPixel {
  Rgb colour;    // display-coded; linear if the view has no exposure yet
  Point motion;  // in pixels, to the previous frame, without jitter
  float distance;
};

RELUME_PORTABLE float tone_curve(float light, float filmic) {
  const float aces = light * (2.51F * light + 0.03F) / (light * (2.43F * light + 0.59F) + 0.14F);
  return frame::mix(1.3F * light / (1 + light), aces, filmic);
}

RELUME_PORTABLE Rgb shade(const Moment& moment, const Surface& surface, Vector ray, float distance) {
  const View& view = moment.view;
  const Rgb sunlight = moment.sunlight(surface);
  const Rgb ambient = mix(view.ambient_below, view.ambient_above, 0.5F + 0.5F * surface.normal.y);
  const Rgb light = sunlight + moment.lamplight(surface) + ambient + frame::grey(surface.glow);
  const float mirrored = math::at_least(dot(surface.normal, unit(view.sun - unit(ray))), 1e-3F);
  const Rgb colour = times(surface.albedo, light) + surface.gloss * math::power(mirrored, 60) * sunlight;
  return mix(view.horizon, colour, math::exp(-view.fog * distance));
}

RELUME_PORTABLE RasterPixel raster(const Moment& moment, Size size, Point pixel, int samples) {
  const View& view = moment.view;
  const Camera camera = view.camera_at(moment.time), previous = view.camera_at(moment.time - 1);
  const Point step{2.0F / size.width, 2.0F / size.height};
  // Many samples stand for a larger picture, which reads finer mip maps. A few stand for multisampling.
  const float spacing = samples > 8 ? 1 / math::sqrt(static_cast<float>(samples)) : view.mip_scale;
  RasterPixel result{};
  for (int index = 0; index < samples; ++index) {
    const Point within = pixel + lattice(index, samples);
    const Point at{within.x * step.x - 1, within.y * step.y - 1};
    const Ray ray(camera.eye, camera.ray(at));
    const Hit hit = moment.trace(ray);
    Rgb colour;
    Vector before = ray.direction;
    if (hit.thing < 0) {
      colour = moment.cloudy_sky(ray.direction);
    } else {
      const Surface surface =
          moment.surface(ray, hit, spacing * step.x * camera.right, spacing * step.y * camera.up);
      colour = shade(moment, surface, ray.direction, hit.distance);
      before = camera.eye - previous.eye + hit.distance * ray.direction - surface.velocity;
    }
    if (view.exposure > 0) {
      const auto shown = [&](float light) {
        const float code = frame::encode_srgb(tone_curve(view.exposure * light, view.filmic));
        return math::power(code + 1e-6F, view.blend_power);
      };
      colour = {shown(colour.r), shown(colour.g), shown(colour.b)};
    }
    result.colour = result.colour + (1.0F / samples) * colour;
    if (index == samples / 2) {
      const Point moved = previous.project(before) - at;
      result.motion = {moved.x / step.x, moved.y / step.y};
      result.distance = hit.distance;
    }
  }
  if (view.exposure > 0) {
    const auto code = [&](float mean) { return math::power(mean, 1 / view.blend_power); };
    result.colour = {code(result.colour.r), code(result.colour.g), code(result.colour.b)};
  }
  return result;
}

}  // namespace relume::training
