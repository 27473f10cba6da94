const int curve_reinhard = 0, curve_srgb = 1, curve_shoulder = 2, curve_shoulder_max = 3;

vec3 encode_srgb(vec3 light) {
  const vec3 v = saturate(light);
  return saturate(mix(1.055 * power(v, 1 / 2.4) - 0.055, 12.92 * v, lessThanEqual(v, vec3(0.0031308))));
}

vec3 decode_srgb(vec3 code) {
  const vec3 v = saturate(code);
  return mix(power((v + 0.055) * (1 / 1.055), 2.4), v * (1 / 12.92), lessThanEqual(v, vec3(0.04045)));
}

const float pq_m1 = 2610.0 / 16384, pq_m2 = 2523.0 / 32;
const float pq_c1 = 107.0 / 128, pq_c2 = 2413.0 / 128, pq_c3 = 2392.0 / 128;
const float pq_peak = 10000.0 / 203;

vec3 decode_pq(vec3 code) {
  const vec3 v = power(saturate(code), 1 / pq_m2);
  return pq_peak * power(at_least(v - pq_c1, vec3(0)) * (1 / (pq_c2 - pq_c3 * v)), 1 / pq_m1);
}

vec3 encode_pq(vec3 light) {
  const vec3 v = power(saturate(light * (1 / pq_peak)), pq_m1);
  return power((pq_c1 + pq_c2 * v) * (1 / (1 + pq_c3 * v)), pq_m2);
}

float shoulder(float x) { return x <= 0.75 ? x : 1 - 0.25 * exp(-5.770780 * (x - 0.75)); }

vec3 tone_map(int curve, vec3 exposed) {
  const float top = largest(exposed);
  if (curve == curve_reinhard) {
    exposed *= 1 / (1 + exposed);
  } else if (curve == curve_shoulder) {
    exposed = vec3(shoulder(exposed.r), shoulder(exposed.g), shoulder(exposed.b));
  } else if (curve == curve_shoulder_max && top > 0.75) {
    exposed *= shoulder(top) * (1 / top);
  }
  const vec3 proxy = encode_srgb(exposed);
  return curve >= curve_shoulder ? round_to_half(proxy) : proxy;
}

float middle_grey(int curve) { return curve == curve_reinhard ? 0.272331 : 0.214041; }

float held_share(int curve, vec3 exposed) {
  const float top = largest(exposed);
  const float above_black = saturate(256 * top);
  if (curve != curve_reinhard) return above_black;
  const float below_white = saturate((16 * (1 / (1 + top)) - 1) * (1.0 / 7));
  return above_black * below_white * below_white;
}

vec3 undo_shoulder(vec3 exposed, vec3 seen, vec3 wanted, float colour_strength) {
  const float original = luminance(exposed), before = luminance(seen), after = luminance(wanted);
  if (after <= 1e-5) return exposed;
  const float gain =
      original < before ? original * (1 / at_least(before, 1e-6)) : (after + original - before) * (1 / after);
  const float ratio = limit(gain * after * (1 / original), 0, 4);
  return blend(ratio * exposed, gain * wanted, colour_strength);
}

vec3 undo_tone_map(int curve, vec3 exposed, vec3 proxy, vec3 target, float colour_strength) {
  const vec3 wanted = decode_srgb(target);
  if (curve == curve_reinhard) {
    return limit(wanted * (1 / at_least(1 - wanted, vec3(least_half))), 0.5 * exposed - 0.5, 2 * exposed + 1);
  }
  const vec3 seen = decode_srgb(proxy);
  if (curve == curve_srgb) return at_least(exposed + (wanted - seen), vec3(0));
  return undo_shoulder(exposed, seen, wanted, colour_strength);
}
