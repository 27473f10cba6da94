vec4 cubic_weights(float f) {
  const float w0 = f * (f * (1 - 0.5 * f) - 0.5), w1 = f * f * (1.5 * f - 2.5) + 1, w3 = f * f * (0.5 * f - 0.5);
  return vec4(w0, w1, 1 - w0 - w1 - w3, w3);
}

// Catmull-Rom without the four corner texels.
vec3 filtered(Map map, vec2 position) {
  const vec2 whole = floor(position - 0.5), part = position - 0.5 - whole;
  const vec4 across = cubic_weights(part.x), down = cubic_weights(part.y);
  vec3 sum = vec3(0);
  UNROLLED(row, 4) {
#define TAP(column) across[column] * halves_at(map, clamped(map, ivec2(whole) + ivec2(column - 1, row - 1))).rgb
    vec3 line = TAP(1) + TAP(2);
    if (row == 1 || row == 2) line = line + TAP(0) + TAP(3);
#undef TAP
    sum += down[row] * line;
  }
  return 1 / (1 - (across[0] + across[3]) * (down[0] + down[3])) * sum;
}

struct DepthRange {
  float slope, at_far;
};

float distance_of(DepthRange range, float depth, int kind) {
  if (kind == depth_linear) return depth;
  const float nearness = kind == depth_inverted ? depth : 1 - depth;
  return 1 / (range.slope * at_least(nearness, range.at_far > 0 ? 0 : least_half) + range.at_far);
}

struct History {
  Map previous;
  Guide motion;
  vec2 motion_scale, jitter_shift;
  uint clamp_off_screen;
  Guide depth;
  DepthRange range;
  Map previous_distance;
  ivec2 picture;
  vec2 to_previous;
};

float depth_at(History history, ivec2 at) { return scalar_at(history.depth.image, texel_of(history.depth, at)); }
float distance_at(History history, ivec2 at, int kind) {
  return distance_of(history.range, depth_at(history, at), kind);
}

void keep_distance(History history, Map next_distance, ivec2 at, int kind) {
  if (exists(next_distance))
    set_float(next_distance, at, kind == depth_unknown ? huge : distance_at(history, at, kind));
}

ivec2 nearest_surface(History history, ivec2 at, int kind) {
  const float away = kind == depth_inverted ? -1 : 1;
  ivec2 nearest = at;
  float least = away * depth_at(history, at);
  UNROLLED(corner, 4) {
    const ivec2 candidate = clamp(at + 2 * ivec2(corner % 2, corner / 2) - 1, ivec2(0), history.picture - 1);
    const float value = away * depth_at(history, candidate);
    if (value < least) nearest = candidate, least = value;
  }
  return nearest;
}

// Where a pixel was, by the motion at `moved_like`.
bool find_origin(History history, ivec2 at, ivec2 moved_like, out vec2 origin) {
  const vec2 vector =
      exists(history.motion) ? vector_at(history.motion.image, texel_of(history.motion, moved_like)) : vec2(0);
  const vec2 from = history.to_previous * (at + 0.5 + (vector * history.motion_scale + history.jitter_shift));
  const vec2 size = vec2(history.previous.size);
  origin = limit(from, vec2(-2), size + 2);
  return is_finite(from.x) && is_finite(from.y) &&
         (is_set(history.clamp_off_screen) || (all(greaterThanEqual(from, vec2(0))) && all(lessThanEqual(from, size))));
}

bool was_hidden(History history, vec2 from, float own_distance) {
  const ivec2 first = ivec2(floor(from - 0.5));
  bool hidden = true;
  UNROLLED(corner, 4) {
    const ivec2 at = clamped(history.previous, first + ivec2(corner % 2, corner / 2));
    if (!(float_at(history.previous_distance, at) < 0.9 * own_distance)) hidden = false;
  }
  return hidden;
}

// `dilated` takes the motion of the nearest surface around the pixel.
bool recall(History history, Readings readings, ivec2 at, bool dilated, out vec3 colour) {
  if (!exists(history.previous) || readings.cut != 0) return false;
  const int kind = readings.depth_kind;
  const bool has_depth = kind != depth_unknown;
  vec2 origin;
  if (!find_origin(history, at,
                   dilated && has_depth && exists(history.motion) ? nearest_surface(history, at, kind) : at, origin))
    return false;
  if (exists(history.previous_distance) && has_depth && was_hidden(history, origin, distance_at(history, at, kind)))
    return false;
  colour = filtered(history.previous, origin);
  return true;
}
