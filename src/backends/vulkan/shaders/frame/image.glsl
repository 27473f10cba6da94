const int rgba8 = 1, bgra8 = 2, rgb10a2 = 3, bgr10a2 = 4, rgba16 = 5, r11g11b10f = 6, r9g9b9e5 = 7, rgba16f = 8,
          rgba32f = 9, rg16f = 10, rg32f = 11, r16 = 12, r24x8 = 13, r16f = 14, r32f = 15;

float from_unorm(uint word, int bits) {
  const uint top = (1u << bits) - 1;
  return float(word & top) * (1 / float(top));
}

uint to_unorm(float value, int bits) { return uint(saturate(value) * float((1u << bits) - 1) + 0.5); }

vec4 from_packed_unorm(uint word, int bits, bool swapped) {
  const vec3 p = vec3(from_unorm(word, bits), from_unorm(word >> bits, bits), from_unorm(word >> 2 * bits, bits));
  return vec4(swapped ? p.bgr : p, from_unorm(word >> 3 * bits, 32 - 3 * bits));
}

uint to_packed_unorm(vec3 p, int bits, bool swapped, uint alpha_from) {
  if (swapped) p = p.bgr;
  return to_unorm(p.r, bits) | to_unorm(p.g, bits) << bits | to_unorm(p.b, bits) << 2 * bits |
         (alpha_from & ~0u << 3 * bits);
}

float from_short_float(uint word, int bits) { return unpackHalf2x16((word & (1u << bits) - 1) << 15 - bits).x; }

uint to_short_float(float value, int bits) {
  const int dropped = 15 - bits;
  const uint whole = to_half_toward_zero(at_least(value, 0)) & 0x7FFF;
  return min(whole + (1u << dropped - 1) >> dropped, 0x7BFFu >> dropped);
}

float two_to(int exponent) { return intBitsToFloat(exponent + 127 << 23); }

vec3 from_shared_exponent(uint word) {
  return two_to(int(word >> 27) - 24) * vec3(uvec3(word) >> uvec3(0, 9, 18) & 511);
}

uint to_shared_exponent(vec3 colour) {
  const vec3 p = limit(colour, vec3(0), vec3(65408));
  const int exponent = max((floatBitsToInt(largest(p)) + (1 << 14) >> 23) - 111, 0);
  const uvec3 fractions = uvec3(two_to(24 - exponent) * p + 0.5);
  return fractions.r | fractions.g << 9 | fractions.b << 18 | uint(exponent) << 27;
}

vec4 decode_colour(int format, uvec4 texel) {
  if (format == rgba16f) return from_halves(texel.xy);
  if (format <= bgra8) return from_packed_unorm(texel.x, 8, format == bgra8);
  if (format <= bgr10a2) return from_packed_unorm(texel.x, 10, format == bgr10a2);
  if (format == rgba16) return vec4(texel.xxyy >> uvec4(0, 16, 0, 16) & 0xFFFF) * (1.0 / 65535);
  if (format == r11g11b10f) {
    return vec4(from_short_float(texel.x, 11), from_short_float(texel.x >> 11, 11), from_short_float(texel.x >> 22, 10),
                1);
  }
  return format == r9g9b9e5 ? vec4(from_shared_exponent(texel.x), 1) : uintBitsToFloat(texel);
}

uvec4 encode_colour(int format, vec3 p, uvec4 texel) {
  const uvec2 alpha = uvec2(0, texel.y & 0xFFFF0000u);
  if (format == rgba16f) {
    texel.xy = to_halves(limit(p, vec3(-largest_half), vec3(largest_half))) | alpha;
  } else if (format <= bgra8) {
    texel.x = to_packed_unorm(p, 8, format == bgra8, texel.x);
  } else if (format <= bgr10a2) {
    texel.x = to_packed_unorm(p, 10, format == bgr10a2, texel.x);
  } else if (format == rgba16) {
    texel.xy = uvec2(to_unorm(p.r, 16) | to_unorm(p.g, 16) << 16, to_unorm(p.b, 16)) | alpha;
  } else if (format == r11g11b10f) {
    texel.x = to_short_float(p.r, 11) | to_short_float(p.g, 11) << 11 | to_short_float(p.b, 10) << 22;
  } else if (format == r9g9b9e5) {
    texel.x = to_shared_exponent(p);
  } else {
    texel.xyz = floatBitsToUint(p);
  }
  return texel;
}

struct Image {
  Address pixels;
  int format;
  int pixel_bytes;
  uint row_bytes;
  ivec2 size;
  uint padding;
};

bool exists(Image image) { return image.pixels != 0; }

Address address_of(Image image, ivec2 at) {
  return image.pixels + Address(image.row_bytes) * uint(at.y) + uint(at.x * image.pixel_bytes);
}

uvec4 load_texel(Image image, ivec2 at) {
  const Address address = address_of(image, at);
  if (image.pixel_bytes == 4) return uvec4(load4(address), 0, 0, 0);
  return image.pixel_bytes == 16 ? load16(address) : uvec4(load8(address), 0, 0);
}

void store_texel(Image image, ivec2 at, uvec4 texel) {
  const Address address = address_of(image, at);
  if (image.pixel_bytes == 4) {
    store(address, texel.x);
  } else if (image.pixel_bytes == 16) {
    store(address, texel);
  } else {
    store(address, texel.xy);
  }
}

vec4 colour_at(Image image, ivec2 at) { return decode_colour(image.format, load_texel(image, at)); }

vec2 vector_at(Image image, ivec2 at) {
  const Address address = address_of(image, at);
  const bool has_halves = image.format == rg16f || image.format == rgba16f;
  return has_halves ? unpackHalf2x16(load4(address)) : uintBitsToFloat(load8(address));
}

// Through the whole word, so that a device need not have 16-bit storage.
float scalar_at(Image image, ivec2 at) {
  const Address address = address_of(image, at);
  const uint bits = load4(address & ~Address(3)) >> 8 * (uint(address) & 2);
  if (image.format == r32f) return uintBitsToFloat(bits);
  if (image.format == r16f) return unpackHalf2x16(bits).x;
  return image.format == r16 ? from_unorm(bits, 16) : from_unorm(bits, 24);
}

struct Guide {
  Image image;
  vec2 texels_per_pixel;
};

bool exists(Guide guide) { return exists(guide.image); }
ivec2 texel_of(Guide guide, ivec2 at) { return min(ivec2((at + 0.5) * guide.texels_per_pixel), guide.image.size - 1); }
vec3 colour_at(Guide guide, ivec2 at) { return colour_at(guide.image, texel_of(guide, at)).rgb; }

// Of any type of value. Each function below names its own.
struct Map {
  Address values;
  ivec2 size;
};

bool exists(Map map) { return map.values != 0; }
ivec2 clamped(Map map, ivec2 at) { return clamp(at, ivec2(0), map.size - 1); }
Address address_of(Map map, ivec2 at, int bytes) {
  return map.values + Address(uint(at.y * map.size.x + at.x)) * bytes;
}

vec4 halves_at(Map map, ivec2 at) { return from_halves(load8(address_of(map, at, 8))); }
float float_at(Map map, ivec2 at) { return uintBitsToFloat(load4(address_of(map, at, 4))); }
vec4 floats_at(Map map, ivec2 at) { return uintBitsToFloat(load16(address_of(map, at, 16))); }

void set_halves(Map map, ivec2 at, uvec2 halves) { store(address_of(map, at, 8), halves); }
void set_float(Map map, ivec2 at, float value) { store(address_of(map, at, 4), floatBitsToUint(value)); }
void set_floats(Map map, ivec2 at, vec4 values) { store(address_of(map, at, 16), floatBitsToUint(values)); }
