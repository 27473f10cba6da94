#version 450
layout(push_constant) uniform Card { vec4 corners, colour; vec2 depths; };
layout(location = 0) out vec4 shade;

void main() {
  const vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
  gl_Position = vec4(2 * mix(corners.xy, corners.zw, corner) - 1, mix(depths.x, depths.y, corner.y), 1);
  shade = colour;
}
