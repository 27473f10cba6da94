const float contrast_floor = 0.02;

float luma(vec3 p) { return 0.25 * (p.r + p.b) + 0.5 * p.g; }

struct Neighbourhood {
  Map map;
  ivec2 at;
  vec3 own;
};

Neighbourhood around(Map map, ivec2 at) { return Neighbourhood(map, at, halves_at(map, at).rgb); }

vec3 step_to(Neighbourhood pixel, int across, int down) {
  return halves_at(pixel.map, clamped(pixel.map, pixel.at + ivec2(across, down))).rgb - pixel.own;
}

vec3 bend(Neighbourhood pixel, int across, int down) {
  return 0.5 * (step_to(pixel, -across, -down) + step_to(pixel, across, down));
}

struct RecallStage {
  Source source;
  Map earlier;
  uint is_shrunk;
  History history;
  Readings readings;
  Map colour, recalled;
};

void run(RecallStage stage, ivec2 at) {
  vec3 past;
  const bool found = recall(stage.history, stage.readings, at, true, past);
  const uvec2 now =
      is_set(stage.is_shrunk)
          ? load8(address_of(stage.colour, at, 8))
          : to_halves(with_earlier(read(stage.source, at, stage.readings.exposure).proxy, stage.earlier, at));
  set_halves(stage.colour, at, now);
  set_halves(stage.recalled, at, found ? to_halves(past) : now);
}

struct NeighbourLanesStage {
  Map colour, recalled, activity, features;
};

float chroma(vec3 change, float scale) { return at_most(scale * sum_of(abs(change - luma(change))), 4); }

void run(NeighbourLanesStage stage, ivec2 in_field) {
  const ivec2 at = mirror(in_field, stage.colour.size);
  const Neighbourhood now = around(stage.colour, at), before = around(stage.recalled, at);
  const vec3 left = step_to(now, -1, 0), right = step_to(now, 1, 0), up = step_to(now, 0, -1),
             down = step_to(now, 0, 1);
  const vec3 past = before.own - now.own;
  const vec4 sides = {luma(left), luma(right), luma(up), luma(down)};
  const vec4 corners = {luma(step_to(now, -1, -1)), luma(step_to(now, 1, -1)), luma(step_to(now, -1, 1)),
                        luma(step_to(now, 1, 1))};
  const vec3 others = {0.5 * luma(bend(now, 2, 0) + bend(now, 0, 2)), luma(past),
                       0.5 * luma(bend(before, 1, 0) + bend(before, 0, 1))};
  const float mean_square = (dot(sides, sides) + dot(corners, corners) + dot(others, others)) * (1.0 / 11);
  if (at == in_field) set_float(stage.activity, at, sqrt(mean_square));

  const float contrast = sqrt(mean_square + contrast_floor * contrast_floor), scale = 1 / contrast;
  set_features(stage.features, in_field, scale * sides, scale * corners,
               vec4(scale * others, chroma(0.25 * (left + right + up + down), scale)),
               vec4(chroma(past, scale), 2 * luma(now.own) - 1, 0.5 * log2(contrast * (1 / contrast_floor)) - 1, 1));
}

struct FilterStage {
  Source source;
  Map colour, recalled;
  uint is_shrunk;
  Map activity, head;
  float strength, blend_scale;
  Guide mask;
  History history;
  Readings readings;
  Map next_history, next_distance;
  Delivery delivery;
};

void run(FilterStage stage, ivec2 at) {
  const Neighbourhood now = around(stage.colour, at);
  const vec4 answer = halves_at(stage.head, at);
  const vec3 past = halves_at(stage.recalled, at).rgb - now.own;

  const ivec2 ways[] = {{1, 0}, {0, 1}, {1, 1}, {1, -1}};
  vec3 low = vec3(0), high = vec3(0), tint = vec3(0), bends[4];
  float spread = 8 * contrast_floor * contrast_floor;
  UNROLLED(way, 4) {
    const vec3 first = step_to(now, -ways[way].x, -ways[way].y), second = step_to(now, ways[way].x, ways[way].y);
    low = at_most(low, at_most(first, second));
    high = at_least(high, at_least(first, second));
    const float p = luma(first), q = luma(second);
    tint = tint + p * (first - p) + q * (second - q);
    spread += p * p + q * q;
    bends[way] = 0.5 * (first + second);
  }
  const vec3 line = 1 + 1 / spread * tint;

  const float share = stage.blend_scale * (1 / (1 + exp(-answer.a)));
  const float masked = exists(stage.mask) ? saturate(colour_at(stage.mask, at).b) : 1;
  vec3 change =
      answer.r * float_at(stage.activity, at) * line + answer.g * bends[0] + answer.b * bends[1] + share * past;
  change = saturate(now.own + stage.strength * masked * change) - now.own;
  if (!is_finite(answer)) change = vec3(0), stage.readings.not_finite = 1;

  if (exists(stage.next_history)) {
    const vec3 slack = 0.25 * (high - low), plausible = at_least(low - slack, at_most(past, high + slack));
    const vec3 less_half_a_code = plausible - limit(plausible, vec3(-0.5 / 255), vec3(0.5 / 255));
    set_halves(stage.next_history, at, to_halves(now.own + 0.75 * less_half_a_code));
  }
  keep_distance(stage.history, stage.next_distance, at, stage.readings.depth_kind);
  if (is_set(stage.is_shrunk)) {
    set_halves(stage.recalled, at, to_halves(change));
  } else {
    const float exposure = stage.readings.exposure;
    deliver(stage.delivery, at, stage.source, read(stage.source, at, exposure), change, exposure);
  }
}
