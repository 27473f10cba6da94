#version 450
// Letters lie on whole pixels, so the font needs no sampler: it is a byte of coverage for each texel.
layout(location = 0) in vec2 place;
layout(location = 1) in vec4 colour;
layout(location = 0) out vec4 result;
layout(push_constant) uniform Sizes { vec2 screen, font; };
layout(binding = 0) readonly buffer Font { uint coverage[]; };

void main() {
  const uvec2 texel = uvec2(clamp(place, vec2(0), font - 1));
  const uint index = texel.y * uint(font.x) + texel.x;
  result = vec4(colour.rgb, colour.a * unpackUnorm4x8(coverage[index / 4])[index % 4]);
}
