float brightness_at(Map map, ivec2 at) { return float_at(map, clamped(map, at)); }

float shifted_brightness(Map map, ivec2 at, vec2 vector) {
  const vec2 whole = floor(vector), part = vector - whole;
  at += ivec2(whole);
  return blend(blend(brightness_at(map, at), brightness_at(map, at + ivec2(1, 0)), part.x),
               blend(brightness_at(map, at + ivec2(0, 1)), brightness_at(map, at + 1), part.x), part.y);
}

struct BrightnessStage {
  Source source;
  Map shrunk;
  Readings readings;
  Map brightness;
};

void run(BrightnessStage stage, ivec2 at) {
  set_float(stage.brightness, at, luminance(proxy_at(stage.source, stage.shrunk, at, stage.readings.exposure)));
}

struct HalveStage {
  Map fine, coarse;
};

float weigh(vec4 four) { return 0.125 * (four[0] + four[3]) + 0.375 * (four[1] + four[2]); }

void run(HalveStage stage, ivec2 at) {
  vec4 lines;
  UNROLLED(row, 4) {
    vec4 line;
    UNROLLED(column, 4) line[column] = brightness_at(stage.fine, 2 * at + ivec2(column, row) - 1);
    lines[row] = weigh(line);
  }
  set_float(stage.coarse, at, weigh(lines));
}
