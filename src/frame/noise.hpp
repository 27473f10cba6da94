#pragma once

#include <cstdint>

#include "frame/rgb.hpp"

// The network's three noise inputs: standard normal values that follow from the pixel and the frame.
namespace relume::frame {

RELUME_PORTABLE std::uint32_t scramble(std::uint32_t value) {
  return (value ^ value >> ((value >> 28) + 4)) * 0x108EF2D9U;
}

RELUME_PORTABLE std::uint32_t noise_seed(std::uint32_t x, std::uint32_t y, std::uint32_t frame) {
  const std::uint32_t mixed = scramble(x * 0x8DA6B343U ^ y * 0xD8163841U ^ frame * 0x9E3779B9U ^ 0x243F6A88U);
  return mixed ^ mixed >> 22;
}

// A multiple of 2^-24 in (0, 1].
RELUME_PORTABLE float uniform(std::uint32_t state) {
  const std::uint32_t mixed = scramble(state);
  return static_cast<float>((mixed >> 30 ^ mixed >> 8) + 1) * 0x1p-24F;
}

struct Uniforms {
  float radius, angle, third_radius, third_angle;
};

RELUME_PORTABLE Uniforms uniforms(std::uint32_t seed) {
  return {uniform(seed * 0x2C9277B5U + 0xAC564B05U), uniform(seed * 0xFA6DC5F9U + 0x4712A88EU),
          uniform(seed * 0xCAA5B80DU + 0x21DD796BU), uniform(seed * 0x83232C31U + 0x3463E0ACU)};
}

// Box and Muller's sqrt(-2 ln u). Near 1 the root would magnify a GPU logarithm's error, so a series stands
// in.
RELUME_PORTABLE float normal_radius(float u) {
  const float gap = 1 - u;
  const float series = gap * (2 + gap * (1 + gap * (2.0F / 3)));
  return math::sqrt(gap < 0x1p-7F ? series : -1.38629436F * math::log2(u));
}

// Sines are most exact around zero.
RELUME_PORTABLE float centred_turns(float u) { return u > 0.5F ? u - 1 : u; }

RELUME_PORTABLE Rgb noise(int x, int y, std::uint32_t frame) {
  const Uniforms drawn = uniforms(noise_seed(x, y, frame));
  const float radius = normal_radius(drawn.radius);
  const float angle = centred_turns(drawn.angle);
  return {radius * math::cos_turns(angle), radius * math::sin_turns(angle),
          normal_radius(drawn.third_radius) * math::cos_turns(centred_turns(drawn.third_angle))};
}

}  // namespace relume::frame
