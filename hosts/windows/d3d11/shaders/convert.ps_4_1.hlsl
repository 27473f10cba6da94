// The nearest texel of another texture, whatever the two formats and numbers of samples.
cbuffer Constants : register(b0) {
  uint2 size;
  uint2 area;
  uint is_multisampled;
  uint is_upside_down;
  uint shows;
};

Texture2D<float4> plain : register(t0);
Texture2DMS<float4> multisampled : register(t1);

static const uint values = 0, depth = 1;

float4 main(float4 position : SV_Position) : SV_Target {
  uint2 texel = (2 * uint2(position.xy) + 1) * area / (2 * size);
  if (is_upside_down != 0) texel.y = area.y - 1 - texel.y;
  float4 value;
  [branch] if (is_multisampled != 0) {
    value = multisampled.Load(texel, 0);
  } else {
    value = plain.Load(int3(texel, 0));
  }
  if (shows == values) return value;
  // Each doubling of the distance is one step darker.
  const float nearness = max(shows == depth ? 1 - value.x : value.x, 1e-9);
  return float4(saturate(1 + log2(nearness) / 12).xxx, 1);
}
