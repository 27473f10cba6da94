// Copies pixels between a swap chain's image and a buffer that is viewed in the same format.
// Each is bound twice, because not every driver reads storage of an unnamed format.
#version 450
#extension GL_EXT_samplerless_texture_functions : require

layout(local_size_x = 32, local_size_y = 8) in;

layout(binding = 0) uniform texture2D from_image;
layout(binding = 1) uniform writeonly image2D to_image;
layout(binding = 2) uniform textureBuffer from_buffer;
layout(binding = 3) uniform writeonly imageBuffer to_buffer;

layout(push_constant) uniform Arguments {
  ivec2 size;
  int left;
  bool restores;
};

void main() {
  const ivec2 pixel = ivec2(gl_GlobalInvocationID.xy) + ivec2(left, 0);
  if (any(greaterThanEqual(pixel, size))) return;
  const int index = pixel.y * size.x + pixel.x;
  if (restores) {
    imageStore(to_image, pixel, texelFetch(from_buffer, index));
  } else {
    imageStore(to_buffer, index, texelFetch(from_image, pixel, 0));
  }
}
