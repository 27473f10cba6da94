// Writes a frame's inputs into a slot of the buffer that the pass reads, and keeps the colour's bits for apply.hlsl.
// Offsets and pitches count words.
cbuffer Constants : register(b0) {
  uint2 colour_size;
  uint2 motion_size;
  uint2 depth_size;
  uint colour_at;
  uint motion_at;
  uint depth_at;
  uint colour_pitch;
  uint pixel_words;
  uint format;
  uint access;
  uint fills_slot;
};

RWStructuredBuffer<uint> slot : register(u0);
RWStructuredBuffer<uint> original : register(u1);
RWTexture2D<float4> float_output : register(u4);
RWTexture2D<unorm float4> unorm_output : register(u5);
Texture2D<float4> colour : register(t0);
Texture2D<float4> motion : register(t1);
Texture2D<float4> depth : register(t2);
Texture2D<float4> exposure : register(t3);

// Numbered as in relume.h and recorder.cpp.
static const uint rgba8 = 1, bgra8 = 2, rgb10a2 = 3, rgba16 = 5, r11g11b10f = 6, r9g9b9e5 = 7, rgba16f = 8;
static const uint by_buffer = 0, by_srgb_view = 2, by_float_output = 3, by_unorm_output = 4;

static const uint used_exposure_word = 32;
static const uint exposure_word = 33;

float4 load_colour(uint2 place) {
  float4 value;
  [branch] if (access == by_float_output) {
    value = float_output[place];
  } else if (access == by_unorm_output) {
    value = unorm_output[place];
  } else {
    value = colour.Load(int3(place, 0));
  }
  if (access == by_srgb_view) {
    value.rgb = value.rgb <= 0.0031308 ? 12.92 * value.rgb : 1.055 * pow(max(value.rgb, 0.003), 1 / 2.4) - 0.055;
  }
  return value;
}

uint combine(uint4 fields) { return fields.x | fields.y | fields.z | fields.w; }

// The bits of a value that was read from this format, so that nothing has to be rounded.
uint4 bits_of(float4 value) {
  uint4 texel = asuint(value);
  const uint4 halves = f32tof16(value);
  if (format == rgba16f || format == rgba16) {
    const uint4 codes = format == rgba16 ? uint4(value * 65535 + 0.5) : halves;
    texel.xy = codes.rb | codes.ga << 16;
  } else if (format == rgba8 || format == bgra8) {
    texel.x = combine(uint4((format == bgra8 ? value.bgra : value) * 255 + 0.5) << uint4(0, 8, 16, 24));
  } else if (format == rgb10a2) {
    texel.x = combine(uint4(value * float4(1023, 1023, 1023, 3) + 0.5) << uint4(0, 10, 20, 30));
  } else if (format == r11g11b10f) {
    texel.x = combine(uint4((halves.rgb & 0x7FFF) >> uint3(4, 4, 5) << uint3(0, 11, 22), 0));
  } else if (format == r9g9b9e5) {
    const uint exponent = max(asuint(max(max(value.r, value.g), value.b)) >> 23, 111) - 111;
    texel.x = combine(uint4(value.rgb * asfloat((151 - exponent) << 23), exponent) << uint4(0, 9, 18, 27));
  }
  return texel;
}

void keep_word(uint at, uint bits) {
  if (access == by_buffer) {
    bits = original[at];
  } else {
    original[at] = bits;
  }
  if (fills_slot != 0) slot[colour_at + at] = bits;
}

[numthreads(32, 8, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
  if (all(thread.xy < colour_size)) {
    const uint at = thread.y * colour_pitch + thread.x * pixel_words;
    const uint4 bits = bits_of(load_colour(thread.xy));
    keep_word(at, bits.x);
    if (pixel_words > 1) keep_word(at + 1, bits.y);
    if (pixel_words > 2) {
      keep_word(at + 2, bits.z);
      keep_word(at + 3, bits.w);
    }
  }
  if (fills_slot == 0) return;

  const int3 texel = int3(thread.xy, 0);
  if (all(thread.xy < motion_size)) {
    const float2 moved = motion.Load(texel).xy;
    const uint at = motion_at + 2 * (thread.y * motion_size.x + thread.x);
    slot[at] = asuint(moved.x);
    slot[at + 1] = asuint(moved.y);
  }
  if (all(thread.xy < depth_size)) slot[depth_at + thread.y * depth_size.x + thread.x] = asuint(depth.Load(texel).x);
  if (all(thread.xy == 0)) {
    slot[exposure_word] = asuint(exposure.Load(texel).x);
    slot[used_exposure_word] = 0;  // until the pass writes this frame's residual
  }
}
