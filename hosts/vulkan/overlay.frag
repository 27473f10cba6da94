#version 450
// Letters lie on whole pixels, so the font needs no sampler: it is a byte of coverage for each texel. In the
// view of the game's depth, a float for each pixel takes its place.
layout(location = 0) in vec2 place;
layout(location = 1) in vec4 colour;
layout(location = 0) out vec4 result;
layout(push_constant) uniform Sizes { vec2 screen, font; uint shows; };
const uint letters = 0, depth = 1;
layout(binding = 0) readonly buffer Font { uint coverage[]; };

void main() {
  const uvec2 texel = uvec2(clamp(place, vec2(0), font - 1));
  const uint index = texel.y * uint(font.x) + texel.x;
  if (shows == letters) {
    result = vec4(colour.rgb, colour.a * unpackUnorm4x8(coverage[index / 4])[index % 4]);
    return;
  }
  // Each doubling of the distance is one step darker.
  const float value = uintBitsToFloat(coverage[index]);
  const float nearness = max(shows == depth ? 1 - value : value, 1e-9);
  result = vec4(colour.rgb * clamp(1 + log2(nearness) / 12, 0, 1), 1);
}
