struct ComposeStage {
  Source source;
  Map shrunk, head;
  History history;
  float head_gain, blend_scale, intensity;
  Grade grade;
  Readings readings;
  Map next_history, next_distance, kept_residual;
  Outputs outputs;
};

void run(ComposeStage stage, ivec2 at) {
  const float exposure = stage.readings.exposure;
  const vec4 answer = halves_at(stage.head, at);
  SourcePixel pixel;
  if (exists(stage.shrunk)) {
    pixel.proxy = halves_at(stage.shrunk, at).rgb;
  } else {
    pixel = read(stage.source, at, exposure);
  }

  vec3 blended = saturate(pixel.proxy + stage.head_gain * answer.rgb), past;
  if (recall(stage.history, stage.readings, at, false, past)) {
    blended = blend(blended, past, saturate(stage.blend_scale * (1 / (1 + exp(-answer.a)))));
  }
  uvec2 stored = to_halves_toward_zero(blended);
  const bool grades = is_set(stage.grade.is_active);
  vec3 shown = grades ? graded(stage.grade, from_halves(stored).rgb) : blended;
  if (grades || stage.intensity != 1) shown = saturate(blend(pixel.proxy, shown, stage.intensity));
  vec3 residual = shown - pixel.proxy;
  if (!is_finite(answer))
    stored = to_halves_toward_zero(pixel.proxy), residual = vec3(0), stage.readings.not_finite = 1;

  if (exists(stage.next_history)) set_halves(stage.next_history, at, stored);
  keep_distance(stage.history, stage.next_distance, at, stage.readings.depth_kind);
  if (exists(stage.kept_residual)) {
    set_halves(stage.kept_residual, at, to_halves(residual));
  } else {
    write(stage.outputs, at, stage.source, pixel, residual, exposure);
  }
}
