// Turns a copy of the program's depth into one float for each pixel of the picture, the right way up.
#version 450
#extension GL_EXT_samplerless_texture_functions : require

layout(local_size_x = 32, local_size_y = 8) in;

layout(binding = 0) uniform texture2D copy;
layout(binding = 1) writeonly buffer Depth { float depth[]; };

layout(push_constant) uniform Arguments {
  ivec2 size;
  ivec2 area;
  bool is_upside_down;
};

void main() {
  const ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(pixel, size))) return;
  ivec2 texel = (2 * pixel + 1) * area / (2 * size);
  if (is_upside_down) texel.y = area.y - 1 - texel.y;
  depth[pixel.y * size.x + pixel.x] = texelFetch(copy, texel, 0).r;
}
