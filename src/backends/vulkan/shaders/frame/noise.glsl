uint scramble(uint value) { return (value ^ value >> (value >> 28) + 4) * 0x108EF2D9u; }

uint noise_seed(ivec2 at, uint frame) {
  const uint mixed = scramble(uint(at.x) * 0x8DA6B343u ^ uint(at.y) * 0xD8163841u ^ frame * 0x9E3779B9u ^ 0x243F6A88u);
  return mixed ^ mixed >> 22;
}

float draw(uint state) {
  const uint mixed = scramble(state);
  return float((mixed >> 30 ^ mixed >> 8) + 1) * least_half;
}

float normal_radius(float u) {
  const float gap = 1 - u;
  const float series = gap * (2 + gap * (1 + gap * (2.0 / 3)));
  return sqrt(gap < 1.0 / 128 ? series : -1.38629436 * log2(u));
}

vec2 heading_of(float turns) { return vec2(cos(6.28318531 * turns), sin(6.28318531 * turns)); }
vec2 drawn_heading(float u) { return heading_of(u > 0.5 ? u - 1 : u); }

vec3 noise_at(ivec2 at, uint frame) {
  const uint seed = noise_seed(at, frame);
  return vec3(
      normal_radius(draw(seed * 0x2C9277B5u + 0xAC564B05u)) * drawn_heading(draw(seed * 0xFA6DC5F9u + 0x4712A88Eu)),
      normal_radius(draw(seed * 0xCAA5B80Du + 0x21DD796Bu)) * drawn_heading(draw(seed * 0x83232C31u + 0x3463E0ACu)).x);
}
