struct Grade {
  uint is_active;
  float gain, contrast, saturation;
};

vec3 graded(Grade grade, vec3 colour) {
  const vec3 v = saturate(saturate(colour) * grade.gain);
  const vec3 shaped = saturate(v + grade.contrast * (v * v * (3 - 2 * v) - v));
  return blend(vec3(0.5 * (largest(shaped) + smallest(shaped))), shaped, grade.saturation);
}

struct Delivery {
  Map earlier, kept;
  float intensity;
  Grade grade;
  Outputs outputs;
};

void deliver(Delivery delivery, ivec2 at, Source source, SourcePixel pixel, vec3 change, float exposure) {
  if (exists(delivery.earlier)) change += halves_at(delivery.earlier, at).rgb;
  if (is_set(delivery.grade.is_active) || delivery.intensity != 1) {
    vec3 changed = pixel.proxy + change;
    if (is_set(delivery.grade.is_active)) changed = graded(delivery.grade, changed);
    change = saturate(blend(pixel.proxy, changed, delivery.intensity)) - pixel.proxy;
  }
  if (exists(delivery.kept)) {
    set_halves(delivery.kept, at, to_halves(change));
  } else {
    write(delivery.outputs, at, source, pixel, change, exposure);
  }
}

vec3 with_earlier(vec3 proxy, Map earlier, ivec2 at) {
  return exists(earlier) ? saturate(proxy + halves_at(earlier, at).rgb) : proxy;
}
