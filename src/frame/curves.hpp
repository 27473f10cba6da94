#pragma once

#include "frame/rgb.hpp"

// From linear light to the proxy, the sRGB-coded picture in [0, 1] that the network sees, and back.
namespace relume::frame {

enum class Curve { reinhard, srgb, shoulder, shoulder_max };  // numbered as in relume.h

RELUME_PORTABLE float encode_srgb(float light) {
  const float v = math::saturate(light);
  return math::saturate(v <= 0.0031308F ? 12.92F * v : 1.055F * math::power(v, 1 / 2.4F) - 0.055F);
}

RELUME_PORTABLE float decode_srgb(float code) {
  const float v = math::saturate(code);
  return v <= 0.04045F ? v * (1 / 12.92F) : math::power((v + 0.055F) * (1 / 1.055F), 2.4F);
}

// SMPTE ST 2084, with 203 cd/m^2 as 1.
namespace pq {

inline constexpr float m1 = 2610.0F / 16384, m2 = 2523.0F / 32;
inline constexpr float c1 = 107.0F / 128, c2 = 2413.0F / 128, c3 = 2392.0F / 128;
inline constexpr float peak = 10000.0F / 203;

RELUME_PORTABLE float decode(float code) {
  const float v = math::power(math::saturate(code), 1 / m2);
  return peak * math::power(math::at_least(v - c1, 0.0F) * math::reciprocal(c2 - c3 * v), 1 / m1);
}

RELUME_PORTABLE float encode(float light) {
  const float v = math::power(math::saturate(light * (1 / peak)), m1);
  return math::power((c1 + c2 * v) * math::reciprocal(1 + c3 * v), m2);
}

}  // namespace pq

RELUME_PORTABLE float reinhard(float x) { return x * math::reciprocal(1 + x); }

RELUME_PORTABLE float shoulder(float x) {
  return x <= 0.75F ? x : 1 - 0.25F * math::exp(-5.770780F * (x - 0.75F));
}

RELUME_PORTABLE bool has_shoulder(Curve curve) { return curve >= Curve::shoulder; }

RELUME_PORTABLE Rgb tone_map(Curve curve, Rgb exposed) {
  if (curve == Curve::reinhard) {
    exposed = each<reinhard>(exposed);
  } else if (curve == Curve::shoulder) {
    exposed = each<shoulder>(exposed);
  } else if (const float top = largest(exposed); curve == Curve::shoulder_max && top > 0.75F) {
    exposed = shoulder(top) * math::reciprocal(top) * exposed;
  }
  const Rgb proxy = each<encode_srgb>(exposed);
  return has_shoulder(curve) ? each<math::round_to_half>(proxy) : proxy;
}

// The exposed light whose proxy is 0.5.
RELUME_PORTABLE float middle_grey(Curve curve) { return curve == Curve::reinhard ? 0.272331F : 0.214041F; }

// How much of an edit a pixel takes. One code of the proxy stands for ever more of the light toward black,
// and under Reinhard's curve toward white, so there the edit fades: black stays black, and a lamp stays flat.
RELUME_PORTABLE float held_share(Curve curve, Rgb exposed) {
  const float top = largest(exposed);
  const float above_black = math::saturate(256 * top);
  if (curve != Curve::reinhard) return above_black;
  // From all at 1 to none at 15. Squared, it cancels the slope of the curve's inverse.
  const float below_white = math::saturate((16 * math::reciprocal(1 + top) - 1) * (1.0F / 7));
  return above_black * below_white * below_white;
}

// The inverse has a pole at 1, so 1 + x may only halve or double.
RELUME_PORTABLE float undo_reinhard(float exposed, float target) {
  const float v = decode_srgb(target);
  const float x = v * math::reciprocal(math::at_least(1 - v, 0x1p-24F));
  return math::clamp(x, 0.5F * exposed - 0.5F, 2 * exposed + 1);
}

// Adds the change instead of inverting, which would clip highlights.
RELUME_PORTABLE float undo_srgb(float exposed, float proxy, float target) {
  return math::at_least(exposed + (decode_srgb(target) - decode_srgb(proxy)), 0.0F);
}

// Gives the network's picture back the luminance that the shoulder took away.
RELUME_PORTABLE Rgb undo_shoulder(Rgb exposed, Rgb proxy, Rgb target, float colour_strength) {
  const Rgb wanted = each<decode_srgb>(target);
  const float original = luminance(exposed);
  const float before = luminance(each<decode_srgb>(proxy));
  const float after = luminance(wanted);
  if (after <= 1e-5F) return exposed;
  const float gain = original < before ? original * math::reciprocal(math::at_least(before, 1e-6F))
                                       : (after + original - before) * math::reciprocal(after);
  const float ratio = math::clamp(gain * after * math::reciprocal(original), 0.0F, 4.0F);
  return mix(ratio * exposed, gain * wanted, colour_strength);
}

// The exposed colour whose proxy would be `target`.
RELUME_PORTABLE Rgb undo_tone_map(Curve curve, Rgb exposed, Rgb proxy, Rgb target, float colour_strength) {
  if (curve == Curve::reinhard) return each<undo_reinhard>(exposed, target);
  if (curve == Curve::srgb) return each<undo_srgb>(exposed, proxy, target);
  return undo_shoulder(exposed, proxy, target, colour_strength);
}

}  // namespace relume::frame
