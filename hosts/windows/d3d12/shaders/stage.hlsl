// Writes a frame's inputs into a slot of the buffer that the pass reads. Offsets and pitches count words.
cbuffer Constants : register(b0) {
  uint2 colour_size;
  uint2 motion_size;
  uint2 depth_size;
  uint colour_at;
  uint motion_at;
  uint depth_at;
  uint colour_pitch;
  uint pixel_words;
};

RWStructuredBuffer<uint> slot : register(u0);
RWStructuredBuffer<uint> original : register(u1);
Texture2D<float4> motion : register(t0);
Texture2D<float4> depth : register(t1);
Texture2D<float4> exposure : register(t2);

static const uint used_exposure_word = 32;
static const uint exposure_word = 33;

[numthreads(32, 8, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
  const int3 texel = int3(thread.xy, 0);
  if (all(thread.xy < colour_size)) {
    const uint first = thread.y * colour_pitch + thread.x * pixel_words;
    [loop] for (uint word = first; word < first + pixel_words; ++word) slot[colour_at + word] = original[word];
  }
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
