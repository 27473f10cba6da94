struct Surroundings {
  float solid, log_distance, brightness, open_sky;
  vec3 hidden, bounce;
};

const Surroundings no_surroundings = {0, 0, 0, 0, vec3(0), vec3(0)};

layout(buffer_reference, buffer_reference_align = 8, scalar) buffer StoredSurroundings { Surroundings value; };

StoredSurroundings surroundings_at(Map map, ivec2 at) { return StoredSurroundings(address_of(map, at, 40)); }

struct HorizonStage {
  Map places, normals;
  float pixel_slope;
  Map surroundings;
};

void run(HorizonStage stage, ivec2 at) {
  const int directions = 12, steps_in_a_band = 4, steps = 3 * steps_in_a_band;
  const float first_radius = 1.2, reach = 0.6;
  const Place own = place_at(stage.places, at);
  if (!is_solid(own)) {
    surroundings_at(stage.surroundings, at).value = no_surroundings;
    return;
  }
  const vec3 normal = halves_at(stage.normals, at).rgb;
  const float per_distance = 1 / own.point.z;
  const float last_radius = reach * sqrt(float(stage.places.size.x * stage.places.size.y));
  const float octaves = log2(at_least(last_radius / first_radius, 1)) / steps;
  const float growth = exp2(octaves);
  const float turn = float(at.x * 193 + at.y * 146 & 255) / 256;
  const float stride = float(at.x * 106 + at.y * 187 & 255) / 256;

  float open_sky = 0;
  vec3 hidden = vec3(0), bounce = vec3(0);
  ROLLED(direction, directions) {
    const vec2 heading = heading_of((direction + turn) / directions - 0.5);
    float radius = first_radius * exp2(octaves * fract(stride + 0.618034 * direction));
    float horizon = 0;
    UNROLLED(band, 3) {
      const float start = horizon;
      UNROLLED(step, steps_in_a_band) {
        const Place other = place_at(stage.places, clamped(stage.places, ivec2(at + 0.5 + radius * heading)));
        const vec3 toward = is_solid(other) ? per_distance * (other.point - own.point) : other.point;
        const float sine = at_least(dot(normal, unit(toward)) - 0.03, 0);
        const float ahead = at_least(-toward.z, 0) * (1 / (2 * radius * stage.pixel_slope));
        const float rise = at_least(sine * sine * (1 / (1 + ahead * ahead)) - horizon, 0);
        const float solid_rise = is_solid(other) ? rise : 0;
        const vec3 code = colour_of(other);
        bounce += solid_rise * (code * code);
        horizon += solid_rise;
        open_sky += rise - solid_rise;
        radius *= growth;
      }
      hidden[band] += horizon - start;
    }
  }
  const float share = 1.0 / directions;
  surroundings_at(stage.surroundings, at).value =
      Surroundings(1, log2(own.point.z), luminance(colour_of(own)), share * open_sky, share * hidden, share * bounce);
}

struct SumSurroundingsStage {
  Map parts, sums;
};

void run(SumSurroundingsStage stage, ivec2 at) {
  const ivec2 block = (stage.parts.size + stage.sums.size - 1) / stage.sums.size;
  const ivec2 end = min((at + 1) * block, stage.parts.size);
  Surroundings sum = no_surroundings;
  for (int y = at.y * block.y; y < end.y; ++y) {
    for (int x = at.x * block.x; x < end.x; ++x) {
      const Surroundings part = surroundings_at(stage.parts, ivec2(x, y)).value;
      sum = Surroundings(sum.solid + part.solid, sum.log_distance + part.log_distance, sum.brightness + part.brightness,
                         sum.open_sky + part.open_sky, sum.hidden + part.hidden, sum.bounce + part.bounce);
    }
  }
  surroundings_at(stage.sums, at).value = sum;
}

struct SurroundingLanesStage {
  Map places, normals, surroundings;
  StoredSurroundings total;
  Map features;
};

void run(SurroundingLanesStage stage, ivec2 in_field) {
  const ivec2 at = mirror(in_field, stage.places.size);
  const Surroundings own = surroundings_at(stage.surroundings, at).value, total = stage.total.value;
  const float mean = 1 / at_least(total.solid, 1);
  const float sky_share = 1 - total.solid / float(stage.places.size.x * stage.places.size.y);

  const vec3 colour = 2 * colour_of(place_at(stage.places, at)) - 1;
  const float depth = own.solid > 0 ? limit(own.log_distance - mean * total.log_distance, -4, 4) : 5;
  const float enclosure = sum_of(own.hidden) - own.solid * mean * sum_of(total.hidden);
  const vec3 bounce = 3 * (sqrt(own.bounce) - own.solid * sqrt(mean * total.bounce));
  set_features(stage.features, in_field, vec4(1 - 2 * sky_share, 4 * mean * total.brightness - 1.5, colour.rg),
               vec4(colour.b, halves_at(stage.normals, at).rgb), vec4(0.5 * depth, 5 * own.hidden.rg, 5 * enclosure),
               vec4(bounce, 2 * sqrt(own.open_sky)));
}
