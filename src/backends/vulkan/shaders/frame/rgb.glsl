const float huge = 1.7014118e38;  // 2^127
const float least_half = 1.0 / (1 << 24);

bool is_set(uint flag) { return (flag & 0xFF) != 0; }

float saturate(float value) { return limit(value, 0, 1); }
vec3 saturate(vec3 p) { return limit(p, vec3(0), vec3(1)); }

// GLSL's mix may round otherwise.
#define DECLARE_BLEND(Type) \
  Type blend(Type from, Type to, float share) { return from + share * (to - from); }
DECLARE_BLEND(float)
DECLARE_BLEND(vec2)
DECLARE_BLEND(vec3)

vec3 power(vec3 base, float exponent) { return mix(exp2(exponent * log2(base)), vec3(0), equal(base, vec3(0))); }
float luminance(vec3 p) { return 0.2126 * p.r + 0.7152 * p.g + 0.0722 * p.b; }
float largest(vec3 p) { return at_least(at_least(p.r, p.g), p.b); }
float smallest(vec3 p) { return at_most(at_most(p.r, p.g), p.b); }
float sum_of(vec3 p) { return p.r + p.g + p.b; }
bool is_finite(float value) { return (floatBitsToUint(value) & 0x7F800000u) != 0x7F800000u; }
bool is_finite(vec3 p) { return is_finite(p.r) && is_finite(p.g) && is_finite(p.b); }
bool is_finite(vec4 p) { return is_finite(p.rgb) && is_finite(p.a); }

// packHalf2x16 may truncate.
uint lanes(float even, float odd) { return packFloat2x16(f16vec2(even, odd)); }
uvec2 to_halves(vec4 p) { return uvec2(lanes(p.r, p.g), lanes(p.b, p.a)); }
uvec2 to_halves(vec3 p) { return to_halves(vec4(p, 0)); }
vec4 from_halves(uvec2 words) { return vec4(unpackHalf2x16(words.x), unpackHalf2x16(words.y)); }

// A driver may skip a conversion to half and back, so these two do without. This one is for a half's range.
vec3 round_to_half(vec3 p) {
  const vec3 push = 1.5 * (1 << 13) * max(uintBitsToFloat(floatBitsToUint(p) & 0x7F800000u), 1.0 / (1 << 14));
  return (p + push) - push;
}

uint to_half_toward_zero(float value) {
  const uint magnitude = floatBitsToUint(value) & 0x7FFFFFFFu;
  const uint normal = magnitude > 0x7F800000u    ? 0x7E00u
                      : magnitude == 0x7F800000u ? 0x7C00u
                                                 : min((magnitude >> 13) - (112u << 10), 0x7BFFu);
  return (floatBitsToUint(value) >> 16 & 0x8000u) | (magnitude < 113u << 23 ? uint(abs(value) * (1 << 24)) : normal);
}

uvec2 to_halves_toward_zero(vec3 p) {
  return uvec2(to_half_toward_zero(p.r) | to_half_toward_zero(p.g) << 16, to_half_toward_zero(p.b));
}
