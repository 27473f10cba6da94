// Applies a residual to the game's colour, as Source::apply in src/frame does. Pixels are packed by hand in
// buffers, so any format can be written, and a pixel that does not change keeps its bits.
cbuffer Constants : register(b0) {
  uint2 size;
  uint2 residual_size;  // another only for an older frame's residual, under dynamic resolution
  uint colour_pitch;
  uint pixel_words;
  uint residual_at;
  uint format;
  uint encoding;
  uint curve;
  float colour_strength;
  uint untouched_columns;
  uint access;
};

RWStructuredBuffer<uint> slot : register(u0);
RWStructuredBuffer<uint> original : register(u1);
RWStructuredBuffer<uint> state : register(u2);
RWStructuredBuffer<uint> result : register(u3);
RWTexture2D<float4> float_output : register(u4);
RWTexture2D<unorm float4> unorm_output : register(u5);

// Numbered as in relume.h and recorder.cpp.
static const uint rgba8 = 1, bgra8 = 2, rgb10a2 = 3, rgba16 = 5, r11g11b10f = 6, r9g9b9e5 = 7, rgba16f = 8;
static const uint display = 0, pq = 3;
static const uint reinhard = 0, srgb = 1, shoulder = 2;
static const uint by_float_output = 3, by_unorm_output = 4;

static const uint used_exposure_word = 32;
static const uint state_applies = 2;
static const float largest_half = 65504;

// ---- Pixel formats ----

// By hand, because drivers round f32tof16 in different ways.
uint3 to_halves(float3 value, bool toward_zero) {
  const float3 magnitude = min(abs(value), largest_half);
  const uint3 bits = asuint(magnitude);
  const uint3 nudge = toward_zero ? uint3(0, 0, 0) : 0xFFF + (bits >> 13 & 1);
  const uint3 tiny = uint3(toward_zero ? magnitude * 16777216 : round(magnitude * 16777216));
  return (magnitude < 0.00006103515625 ? tiny : ((bits + nudge) >> 13) - (112 << 10)) | (asuint(value) >> 16 & 0x8000);
}

float3 from_halves(uint2 words) { return f16tof32(uint3(words.x & 0xFFFF, words.x >> 16, words.y & 0xFFFF)); }

uint3 to_unorm(float3 value, float top) { return uint3(saturate(value) * top + 0.5); }

uint combine(uint3 fields) { return fields.x | fields.y | fields.z; }

float largest(float3 value) { return max(max(value.r, value.g), value.b); }

uint3 byte_places() { return format == bgra8 ? uint3(16, 8, 0) : uint3(0, 8, 16); }

float3 decode(uint4 texel) {
  float3 colour = asfloat(texel.rgb);
  if (format == rgba16f) colour = from_halves(texel.xy);
  if (format == rgba8 || format == bgra8) colour = float3(texel.xxx >> byte_places() & 255) / 255;
  if (format == rgb10a2) colour = float3(texel.xxx >> uint3(0, 10, 20) & 1023) / 1023;
  if (format == rgba16) colour = float3(texel.xxy >> uint3(0, 16, 0) & 65535) / 65535;
  if (format == r11g11b10f) colour = f16tof32((texel.xxx >> uint3(0, 11, 22) & uint3(2047, 2047, 1023)) << uint3(4, 4, 5));
  if (format == r9g9b9e5) colour = float3(texel.xxx >> uint3(0, 9, 18) & 511) * asfloat(((texel.x >> 27) + 103) << 23);
  return colour;
}

// `texel` with new colour and the same alpha bits.
uint4 encode(float3 colour, uint4 texel) {
  if (format == rgba16f || format == rgba16) {
    const uint3 codes = format == rgba16 ? to_unorm(colour, 65535) : to_halves(colour, encoding == display);
    texel.xy = uint2(codes.r | codes.g << 16, codes.b | (texel.y & 0xFFFF0000));
  } else if (format == rgba8 || format == bgra8) {
    texel.x = combine(to_unorm(colour, 255) << byte_places()) | (texel.x & 0xFF000000);
  } else if (format == rgb10a2) {
    texel.x = combine(to_unorm(colour, 1023) << uint3(0, 10, 20)) | (texel.x & 0xC0000000);
  } else if (format == r11g11b10f) {
    const uint3 dropped = uint3(4, 4, 5);
    const uint3 rounded = (to_halves(max(colour, 0), true) & 0x7FFF) + uint3(8, 8, 16);
    texel.x = combine(min(rounded, 0x7BFF) >> dropped << uint3(0, 11, 22));
  } else if (format == r9g9b9e5) {
    colour = clamp(colour, 0, 65408);
    const uint exponent = max((asuint(largest(colour)) + (1 << 14)) >> 23, 111) - 111;
    texel.x = combine(uint3(colour * asfloat((151 - exponent) << 23) + 0.5) << uint3(0, 9, 18)) | exponent << 27;
  } else {
    texel.rgb = asuint(colour);
  }
  return texel;
}

// ---- Curves ----

float3 power(float3 base, float exponent) { return base > 0 ? exp2(exponent * log2(max(base, 1e-30))) : 0; }

float3 encode_srgb(float3 light) {
  light = saturate(light);
  return saturate(light <= 0.0031308 ? 12.92 * light : 1.055 * power(light, 1 / 2.4) - 0.055);
}

float3 decode_srgb(float3 code) {
  code = saturate(code);
  return code <= 0.04045 ? code / 12.92 : power((code + 0.055) / 1.055, 2.4);
}

static const float pq_m1 = 2610.0 / 16384, pq_m2 = 2523.0 / 32, pq_peak = 10000.0 / 203;
static const float pq_c1 = 107.0 / 128, pq_c2 = 2413.0 / 128, pq_c3 = 2392.0 / 128;

float3 decode_pq(float3 code) {
  const float3 v = power(saturate(code), 1 / pq_m2);
  return pq_peak * power(max(v - pq_c1, 0) / (pq_c2 - pq_c3 * v), 1 / pq_m1);
}

float3 encode_pq(float3 light) {
  const float3 v = power(saturate(light / pq_peak), pq_m1);
  return power((pq_c1 + pq_c2 * v) / (1 + pq_c3 * v), pq_m2);
}

float3 roll_off(float3 x) { return x <= 0.75 ? x : 1 - 0.25 * exp(-5.770780 * (x - 0.75)); }

float luminance(float3 colour) { return dot(colour, float3(0.2126, 0.7152, 0.0722)); }

float3 change_under_shoulder(float3 exposed, float3 residual) {
  const float top = max(largest(exposed), 0.75);
  const float3 rolled = curve == shoulder ? roll_off(exposed) : roll_off(top) / top * exposed;
  const float3 proxy = f16tof32(to_halves(encode_srgb(rolled), false));
  const float3 wanted = decode_srgb(proxy + residual);
  const float source = luminance(exposed), before = luminance(decode_srgb(proxy)), after = luminance(wanted);
  const float gain = source < before ? source / max(before, 1e-6) : (after + source - before) / after;
  const float ratio = clamp(gain * after / max(source, 1e-30), 0, 4);
  return after <= 1e-5 ? exposed : lerp(ratio * exposed, gain * wanted, colour_strength);
}

// The exposed colour whose proxy is that of `exposed` plus the residual.
float3 change_light(float3 exposed, float3 residual) {
  if (curve == reinhard) {
    const float3 v = decode_srgb(encode_srgb(exposed / (1 + exposed)) + residual);
    exposed = clamp(v / max(1 - v, 1.0 / 16777216), 0.5 * exposed - 0.5, 2 * exposed + 1);
  } else if (curve == srgb) {
    const float3 proxy = encode_srgb(exposed);
    exposed = max(exposed + (decode_srgb(proxy + residual) - decode_srgb(proxy)), 0);
  } else {
    exposed = change_under_shoulder(exposed, residual);
  }
  return exposed;
}

// The edit fades where the proxy cannot hold the light.
float held_share(float3 exposed) {
  const float top = largest(exposed);
  const float below_white = curve == reinhard ? saturate((16 / (1 + top) - 1) / 7) : 1;
  return saturate(256 * top) * below_white * below_white;
}

uint4 change(uint4 texel, float3 colour, float3 residual, float exposure) {
  if (encoding == display) {
    texel = encode(saturate(colour + residual), texel);
  } else {
    if (encoding == pq) colour = decode_pq(colour);
    const bool3 is_light = colour >= 0 && colour <= largest_half;
    const float3 exposed = exposure * (is_light ? colour : 0);
    const float share = held_share(exposed);
    colour = is_light ? change_light(exposed, share * residual) / exposure : colour;
    if (encoding == pq) colour = encode_pq(colour);
    if (share > 0) texel = encode(colour, texel);
  }
  return texel;
}

bool is_finite(float3 value) { return all((asuint(value) & 0x7F800000) != 0x7F800000); }

[numthreads(32, 8, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
  if (any(thread.xy >= size)) return;
  const uint at = thread.y * colour_pitch + thread.x * pixel_words;
  uint4 texel = uint4(original[at], 0, 0, 0);
  if (pixel_words > 1) texel.y = original[at + 1];
  if (pixel_words > 2) texel.zw = uint2(original[at + 2], original[at + 3]);

  const uint4 before = texel;
  const float exposure = asfloat(slot[used_exposure_word]);
  if (state[state_applies] != 0 && exposure > 0 && thread.x >= untouched_columns) {
    const uint2 nearest = (2 * thread.xy + 1) * residual_size / (2 * size);
    const uint place = residual_at + 2 * (nearest.y * residual_size.x + nearest.x);
    const float3 residual = from_halves(uint2(slot[place], slot[place + 1]));
    const float3 colour = decode(texel);
    if (any(residual != 0) && is_finite(residual) && is_finite(colour)) {
      texel = change(texel, colour, residual, exposure);
    }
  }

  [branch] if (access == by_float_output) {
    if (any(texel != before)) float_output[thread.xy] = float4(decode(texel), float_output[thread.xy].a);
  } else if (access == by_unorm_output) {
    if (any(texel != before)) unorm_output[thread.xy] = float4(decode(texel), unorm_output[thread.xy].a);
  } else {
    result[at] = texel.x;
    if (pixel_words > 1) result[at + 1] = texel.y;
    if (pixel_words > 2) {
      result[at + 2] = texel.z;
      result[at + 3] = texel.w;
    }
  }
}
