// Gives a frame the change that the pass made to the same frame, or to an earlier one. A pixel that has not
// changed since gets the result's very bits.
#version 450

layout(local_size_x = 32, local_size_y = 8) in;

layout(binding = 0) buffer Frame { uint frame[]; };
layout(binding = 1) readonly buffer Before { uint before[]; };
layout(binding = 2) readonly buffer After { uint after[]; };
layout(binding = 3) readonly buffer Marks { uint written_mark, seen_mark; };

layout(push_constant) uniform Arguments {
  ivec2 size;
  int format;
  uint complete_mark;
};

// Of relume_format. The order of red and blue does not matter here.
const int bgra8 = 2, bgr10a2 = 4, rgba16 = 5, r11g11b10f = 6, rgba16f = 8;
const uvec3 ten_bit_shifts = uvec3(0, 10, 20);

vec3 unpack(uvec2 bits) {
  if (format <= bgra8) return unpackUnorm4x8(bits.x).rgb;
  if (format <= bgr10a2) return vec3(bits.xxx >> ten_bit_shifts & 1023u) / 1023;
  if (format == rgba16) return vec3(unpackUnorm2x16(bits.x), unpackUnorm2x16(bits.y).x);
  // These are halves without their sign and their last bits.
  if (format == r11g11b10f) {
    bits = uvec2(bits.x << 4 & 0x7FF0u | bits.x << 9 & 0x7FF00000u, bits.x >> 17 & 0x7FE0u);
  }
  return vec3(unpackHalf2x16(bits.x), unpackHalf2x16(bits.y).x);
}

// Alpha is kept from `old`.
uvec2 pack(vec3 colour, uvec2 old) {
  if (format <= bgra8) return uvec2(packUnorm4x8(vec4(colour, 0)) | old.x & 0xFF000000u, 0);
  if (format <= bgr10a2) {
    const uvec3 codes = uvec3(round(clamp(colour, 0, 1) * 1023)) << ten_bit_shifts;
    return uvec2(codes.r | codes.g | codes.b | old.x & 0xC0000000u, 0);
  }
  const uint alpha = old.y & 0xFFFF0000u;
  if (format == rgba16) return uvec2(packUnorm2x16(colour.rg), packUnorm2x16(vec2(colour.b, 0)) | alpha);
  colour = clamp(colour, format == rgba16f ? -65504 : 0, 65504);
  const uvec2 halves = uvec2(packHalf2x16(colour.rg), packHalf2x16(vec2(colour.b, 0)));
  if (format == rgba16f) return uvec2(halves.x, halves.y | alpha);
  return uvec2(halves.x >> 4 & 0x7FFu | halves.x >> 9 & 0x3FF800u | halves.y << 17 & 0xFFC00000u, 0);
}

float brightness(vec3 colour) { return max(max(colour.r, colour.g), max(colour.b, 1e-6)); }

uvec2 with_change(uvec2 now_bits, vec3 old, vec3 result) {
  const vec3 now = unpack(now_bits);
  // In linear light, the change to a highlight that has moved on would outshine what it has left behind.
  const bool is_linear = format >= r11g11b10f;
  const float share = is_linear ? min(brightness(now) / brightness(old), 1) : 1;
  const vec3 changed = now + share * (result - old);
  return any(isnan(changed)) || any(isinf(changed)) ? now_bits : pack(changed, now_bits);
}

void main() {
  const ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (seen_mark != complete_mark || any(greaterThanEqual(pixel, size))) return;
  const int words = format == rgba16 || format == rgba16f ? 2 : 1;
  const int first = (pixel.y * size.x + pixel.x) * words;
  const int last = first + words - 1;

  const uvec2 now = uvec2(frame[first], frame[last]);
  const uvec2 old = uvec2(before[first], before[last]);
  uvec2 result = uvec2(after[first], after[last]);
  if (now != old) result = with_change(now, unpack(old), unpack(result));
  frame[first] = result.x;
  if (words == 2) frame[last] = result.y;
}
