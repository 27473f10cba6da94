struct ShrinkStage {
  Source source;
  vec2 step;
  Readings readings;
  Map shrunk, earlier;
};

void run(ShrinkStage stage, ivec2 at) {
  const float exposure = stage.readings.exposure;
  const vec2 begin = at * stage.step, end = (at + 1) * stage.step;
  const ivec2 first = ivec2(begin), past_last = min(ivec2(ceil(end)), stage.source.image.size);
  vec3 sum = vec3(0);
  float area = 0;
  for (ivec2 pixel = first; pixel.y < past_last.y; ++pixel.y) {
    for (pixel.x = first.x; pixel.x < past_last.x; ++pixel.x) {
      const vec2 overlap = min(pixel + 1.0, end) - max(vec2(pixel), begin);
      sum += overlap.x * overlap.y * with_earlier(read(stage.source, pixel, exposure).proxy, stage.earlier, pixel);
      area += overlap.x * overlap.y;
    }
  }
  set_halves(stage.shrunk, at, to_halves(saturate(1 / area * sum)));
}

struct ExportStage {
  Source source;
  Map residual;
  vec2 step;
  Address made_with;
  Delivery delivery;
};

void run(ExportStage stage, ivec2 at) {
  const float exposure = mix(1, Readings(never_null(stage.made_with)).exposure, stage.made_with != 0);
  vec3 change = vec3(0);
  if (exists(stage.residual)) {
    change =
        stage.step == vec2(1) ? halves_at(stage.residual, at).rgb : filtered(stage.residual, (at + 0.5) * stage.step);
  }
  deliver(stage.delivery, at, stage.source, read(stage.source, at, exposure), change, exposure);
}
