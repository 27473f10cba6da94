ivec2 mirror(ivec2 at, ivec2 size) { return mix(max(2 * size - 2 - at, 0), at, lessThan(at, size)); }

vec3 centred(vec3 proxy) { return round_to_half(round_to_half(proxy) - 0.5) * 0.125; }

void set_features(Map features, ivec2 at, vec4 first, vec4 second, vec4 third, vec4 fourth) {
  store(address_of(features, at, 32), uvec4(to_halves(first), to_halves(second)));
  store(address_of(features, at, 32) + 16, uvec4(to_halves(third), to_halves(fourth)));
}

struct FeatureStage {
  Source source;
  Map shrunk;
  ivec2 picture;
  History history;
  Guide mask;
  float style, tone, structure, skin, masked_structure;
  uint frame_number;
  Readings readings;
  Map features;
};

void run(FeatureStage stage, ivec2 in_field) {
  const ivec2 at = mirror(in_field, stage.picture);
  const vec3 now = centred(proxy_at(stage.source, stage.shrunk, at, stage.readings.exposure));
  vec3 before;
  before = recall(stage.history, stage.readings, at, true, before) ? centred(before) : now;
  const vec3 strength = exists(stage.mask) ? saturate(colour_at(stage.mask, at)) : vec3(1);
  set_features(stage.features, in_field, vec4(noise_at(in_field, stage.frame_number), 1), vec4(now, before.r),
               vec4(before.gb, stage.style, stage.tone * strength.g),
               vec4(stage.structure * strength.b, stage.skin, stage.masked_structure, 0));
}
