const float least_exposure = 1.0 / (1 << 16), most_exposure = 1 << 14;

bool is_exposure(float value) { return value >= least_exposure && value <= most_exposure; }

struct BeginStage {
  Readings readings;
  Image exposure_image;
  float exposure, pre_exposure;
  int depth_kind;
  uint restart_meter;
};

float first_value(Image image) {
  image.pixels = never_null(image.pixels);
  if (image.format >= r16) return scalar_at(image, ivec2(0));
  return image.format >= rg16f ? vector_at(image, ivec2(0)).x : colour_at(image, ivec2(0)).r;
}

void run(BeginStage stage, ivec2 at) {
  Readings now = stage.readings;
  if (is_set(stage.restart_meter)) now.exposure = 1, now.settled = 0, now.little_is_lit = 1;
  const float given = mix(stage.exposure, first_value(stage.exposure_image), exists(stage.exposure_image));
  const float exposure = given / stage.pre_exposure;
  const bool is_usable = is_exposure(given) && is_exposure(stage.pre_exposure) && is_exposure(exposure);
  now.metered = is_usable ? 0 : 1;
  if (is_usable) now.exposure = exposure, now.settled = 1;
  now.encoded_mean = 0;
  now.depth_kind = stage.depth_kind;
  now.not_finite = now.cut = 0;
}

const ivec2 histogram_cells = ivec2(256, 128);
const int darkest_stop = -16, levels = 33, unlit_level = levels;

layout(buffer_reference, buffer_reference_align = 4, scalar) buffer Histogram {
  float totals[levels + 1];
  uint rows[][levels + 1];
};

void count_pixels(Histogram histogram, int row, int level, float pixels) {
  atomicAdd(histogram.rows[row][level], uint(floor(256 * pixels + 0.5)));
}

struct MeterStage {
  Source source;
  Histogram histogram;
  Readings readings;
};

bool count_if_lit(MeterStage stage, ivec2 at, int row) {
  const SourcePixel pixel = read_light(stage.source, at);
  const float level = log2(at_least(sum_of(light_or_zero(pixel.straight)) * (1.0 / 3), least_half)) - darkest_stop;
  if (!pixel.changeable || level < 0) return false;
  const int below = min(int(level), levels - 2);
  const float area = saturate(pixel.coverage);
  count_pixels(stage.histogram, row, below, area * saturate(below + 1 - level));
  count_pixels(stage.histogram, row, below + 1, area * (level - below));
  return true;
}

void run(MeterStage stage, ivec2 cell) {
  if (stage.readings.metered == 0) return;
  ivec2 first = cell * stage.source.image.size / histogram_cells;
  ivec2 end = (cell + 1) * stage.source.image.size / histogram_cells;
  if (any(equal(first, end))) return;
  if (stage.readings.little_is_lit == 0) {
    const uint scatter = noise_seed(cell, 0);
    first += ivec2(uvec2(scatter & 0xFFFF, scatter >> 16) * uvec2(end - first) >> 16);
    end = first + 1;
  }
  float unlit = 0;
  for (int y = first.y; y < end.y; ++y) {
    for (int x = first.x; x < end.x; ++x) unlit += count_if_lit(stage, ivec2(x, y), cell.y) ? 0 : 1;
  }
  if (unlit > 0) count_pixels(stage.histogram, cell.y, unlit_level, unlit);
}

struct SumLevelsStage {
  Histogram histogram;
};

void run(SumLevelsStage stage, ivec2 at) {
  float sum = 0;
  ROLLED(turn, histogram_cells.y / 16)
    UNROLLED(row, 16) sum += float(stage.histogram.rows[16 * turn + row][at.x]);
  stage.histogram.totals[at.x] = sum;
}

struct ChooseExposureStage {
  Histogram histogram;
  int curve;
  Readings readings;
};

const int held_stops = 6;

float light_at(float level) { return exp2(level + darkest_stop); }

// The share of the pixels that the proxy holds at this key, and their mean distance from it. With an
// exposure, the mean is that of their proxy values.
vec2 held(ChooseExposureStage stage, float key, float exposure) {
  const int nearest = int(floor(key + 0.5));
  float share = 0, sum = 0;
  for (int level = max(nearest - held_stops, 0); level <= min(nearest + held_stops, levels - 1); ++level) {
    const float weight =
        saturate((held_stops - abs(level - key)) * (1.0 / (held_stops - 2))) * stage.histogram.totals[level];
    share += weight;
    sum += weight * (exposure > 0 ? tone_map(stage.curve, vec3(exposure * light_at(level))).g : level - key);
  }
  return vec2(share, share > 0 ? sum / share : 0);
}

float centre_of_held(ChooseExposureStage stage, float key) {
  ROLLED(round, 32) {
    const float move = held(stage, key, 0).y;
    key += move;
    if (abs(move) < 1.0 / 256) break;
  }
  return key;
}

float median(Histogram histogram, float lit) {
  int level = 0;
  for (float below = histogram.totals[0]; 2 * below < lit;) below += histogram.totals[++level];
  return level;
}

void run(ChooseExposureStage stage, ivec2 at) {
  Readings readings = stage.readings;
  if (readings.metered == 0) return;
  float lit = 0;
  UNROLLED(level, levels) lit += stage.histogram.totals[level];
  readings.little_is_lit = 15 * lit < stage.histogram.totals[unlit_level] ? 1 : 0;
  if (lit == 0) return;

  const float last = log2(middle_grey(stage.curve) / readings.exposure) - darkest_stop;
  float key = centre_of_held(stage, last);
  if (held(stage, key, 0).x < 1.0 / 32 * lit) key = centre_of_held(stage, median(stage.histogram, lit));

  const bool jumps = abs(key - last) > 1;
  if (jumps) readings.cut = 1;
  if (!jumps && readings.settled != 0) key = blend(last, key, 0.4);
  const float exposure = limit(middle_grey(stage.curve) / light_at(key), least_exposure, most_exposure);
  readings.exposure = exposure;
  readings.settled = 1;
  readings.encoded_mean = held(stage, key, exposure).y;
}
