#version 450
layout(location = 0) in vec2 position;  // in pixels
layout(location = 1) in vec2 place_in_font;
layout(location = 2) in vec4 given_colour;
layout(location = 0) out vec2 place;
layout(location = 1) out vec4 colour;
layout(push_constant) uniform Sizes { vec2 screen, font; };

void main() {
  gl_Position = vec4(2 * position / screen - 1, 0, 1);
  place = place_in_font * font;
  colour = given_colour;
}
