// A sum of gains has its weight in w.
vec3 mean(vec4 sum) { return 1 / (sum.w + 1e-30) * sum.rgb; }

struct Likeness {
  bool counts;  // else all pixels are alike
  Map normals;
  vec3 normal;
  float brightness;
};

Likeness all_alike(Map unused) { return Likeness(false, unused, vec3(0), 0); }

float likeness_at(Likeness likeness, ivec2 at) {
  if (!likeness.counts) return 1;
  const vec4 found = halves_at(likeness.normals, at);
  const float turn = (1 - dot(likeness.normal, found.xyz)) * 20, contrast = (found.a - likeness.brightness) * 15;
  return 1 / ((1 + turn * turn) * (1 + contrast * contrast));
}

void add_gain(inout vec4 sum, Map gains, ivec2 at, float weight, float log_distance, Likeness likeness) {
  at = clamped(gains, at);
  const vec4 found = halves_at(gains, at);
  const float gap = (found.a - log_distance) * 8, square = gap * gap;
  sum += weight * (1 / (1 + square * square) * likeness_at(likeness, at)) * vec4(found.rgb, 1);
}

vec4 gain_on_surface(Map gains, vec2 position, float log_distance, Likeness likeness) {
  const vec2 corner = floor(position - 0.5), part = position - 0.5 - corner;
  vec4 sum = vec4(0);
  UNROLLED(index, 4) {
    const ivec2 side = ivec2(index % 2, index / 2);
    const vec2 weights = mix(1 - part, part, bvec2(side));
    add_gain(sum, gains, ivec2(corner) + side, weights.x * weights.y, log_distance, likeness);
  }
  return sum;
}

struct TakeGainStage {
  Map head, places;
  Readings readings;
  Map gains;
};

void run(TakeGainStage stage, ivec2 at) {
  const float sky = 1000;
  const vec4 answer = halves_at(stage.head, at);
  const Place place = place_at(stage.places, at);
  vec3 gain = limit(answer.rgb + answer.a, vec3(-4), vec3(2));
  if (!is_finite(answer)) gain = vec3(0), stage.readings.not_finite = 1;
  const bool is_lit = is_solid(place) && place.point.z > 0;
  set_halves(stage.gains, at, to_halves(is_lit ? vec4(gain, log2(place.point.z)) : vec4(0, 0, 0, sky)));
}

struct SmoothGainStage {
  Map gains, places;
  int stride;
  Map smoothed;
};

float paint_brightness(Map places, ivec2 at) { return luminance(colour_of(place_at(places, at))); }

void run(SmoothGainStage stage, ivec2 at) {
  const float small_step = 0.07, plain_share = 0.25, edge_contrast = 0.03;
  const float brightness = paint_brightness(stage.places, at);
  const vec4 own = halves_at(stage.gains, at);
  vec4 sum = vec4(0);
  ROLLED(row, 5)
    UNROLLED(column, 5) {
      const ivec2 offset = ivec2(column, row) - 2, other = clamped(stage.gains, at + stage.stride * offset);
      const float contrast = abs(paint_brightness(stage.places, other) - brightness) * (1 / edge_contrast);
      const float step =
          luminance(halves_at(stage.gains, other).rgb - own.rgb) * (1 / small_step) * saturate(plain_share + contrast);
      add_gain(sum, stage.gains, other, (3 - abs(offset.x)) * (3 - abs(offset.y)) * exp2(-step * step), own.a,
               all_alike(stage.gains));
    }
  set_halves(stage.smoothed, at, to_halves(vec4(mean(sum), own.a)));
}

struct SteadyGainStage {
  Map gains;
  History history;
  float blend_scale;
  Readings readings;
  Map steadied;
};

void run(SteadyGainStage stage, ivec2 at) {
  const vec3 most_lag = vec3(0.12);
  vec4 own = halves_at(stage.gains, at);
  vec2 origin;
  if (exists(stage.history.previous) && stage.readings.cut == 0 && find_origin(stage.history, at, at, origin)) {
    const vec4 past = gain_on_surface(stage.history.previous, origin, own.a, all_alike(stage.gains));
    const vec3 lag = mean(past) - own.rgb;
    own.rgb += stage.blend_scale * saturate(4 * past.w) * limit(lag, -most_lag, most_lag);
  }
  set_halves(stage.steadied, at, to_halves(own));
}

struct RelightStage {
  Source source;
  DepthView view;
  Map gains, normals;
  vec2 step;
  float strength;
  Readings readings;
  Delivery delivery;
};

bool is_near_crease(Map normals, vec2 position) {
  const ivec2 corner = ivec2(floor(position - 0.5));
  vec3 sum = vec3(0);
  UNROLLED(index, 4) sum += halves_at(normals, clamped(normals, corner + ivec2(index % 2, index / 2))).xyz;
  return dot(sum, sum) < 0.99 * 16;
}

vec3 gain_at(Map gains, vec2 position, float log_distance, Likeness likeness) {
  const float enough = 0.05, nothing = 1e-5;
  const vec2 ways[] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};
  const float found = gain_on_surface(gains, position, log_distance, all_alike(gains)).w;
  vec4 sum = found * vec4(mean(gain_on_surface(gains, position, log_distance, likeness)), 1);
  for (int reach = 1; reach <= 4 && sum.w < enough; ++reach) {
    const float weight = 0.25 * (enough - sum.w);
    UNROLLED(way, 4) add_gain(sum, gains, ivec2(position + reach * ways[way]), weight, log_distance, all_alike(gains));
  }
  return 1 / (sum.w + nothing) * sum.rgb;
}

void run(RelightStage stage, ivec2 at) {
  const float exposure = stage.readings.exposure;
  const SourcePixel pixel = read(stage.source, at, exposure);
  const float ahead = distance_at(stage.view, texel_of(stage.view.depth, at), stage.readings.depth_kind);
  vec3 change = vec3(0);
  if (ahead > 0) {
    const vec3 before = with_earlier(pixel.proxy, stage.delivery.earlier, at);
    const vec2 position = (at + 0.5) * stage.step;
    vec3 normal = vec3(0);
    if (is_near_crease(stage.normals, position)) normal = normal_at(stage.view, at, ahead, stage.readings.depth_kind);
    const Likeness likeness = Likeness(true, stage.normals, normal, luminance(before));
    const vec3 factor = exp2(stage.strength * gain_at(stage.gains, position, log2(ahead), likeness));
    change = saturate(factor * before) - before;
  }
  deliver(stage.delivery, at, stage.source, pixel, change, exposure);
}
