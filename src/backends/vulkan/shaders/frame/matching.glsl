const int cell_side = 4, patch_side = cell_side + 2, guesses = 6;

float block_length(vec2 p) { return abs(p.x) + abs(p.y); }

struct Match {
  vec2 vector;
  float error, contrast;
};

Match to_match(vec4 values) { return Match(values.xy, values.z, values.w); }
vec4 from_match(Match match) { return vec4(match.vector, match.error, match.contrast); }
Match match_at(Map matches, ivec2 cell) { return to_match(floats_at(matches, clamped(matches, cell))); }
Match match_covering(Map matches, vec2 pixel) { return match_at(matches, ivec2((pixel + 0.5) / cell_side)); }

struct Moments {
  float own, own_squared, miss, miss_squared;
  vec2 slope, slope_squared, slope_by_miss;
  float slope_cross;
};

void add(inout Moments sums, float value, float other, vec2 gradient) {
  const float difference = value - other;
  sums.own += value, sums.own_squared += value * value;
  sums.miss += difference, sums.miss_squared += difference * difference;
  sums.slope += gradient, sums.slope_squared += gradient * gradient;
  sums.slope_by_miss += difference * gradient;
  sums.slope_cross += gradient.x * gradient.y;
}

float covariance(float products, float first, float second) {
  const float share = 1.0 / (patch_side * patch_side);
  return share * (products - share * first * second);
}

vec2 step_of(Moments sums) {
  const float damping = 1e-5;
  const float xx = covariance(sums.slope_squared.x, sums.slope.x, sums.slope.x) + damping;
  const float yy = covariance(sums.slope_squared.y, sums.slope.y, sums.slope.y) + damping;
  const float xy = covariance(sums.slope_cross, sums.slope.x, sums.slope.y);
  const vec2 pull = {covariance(sums.slope_by_miss.x, sums.slope.x, sums.miss),
                     covariance(sums.slope_by_miss.y, sums.slope.y, sums.miss)};
  return limit(1 / (xx * yy - xy * xy) * (vec2(yy, xx) * pull - xy * pull.yx), vec2(-1), vec2(1));
}

struct Trial {
  Match match;
  vec2 step;
};

struct Search {
  Map from, to, coarser, matches, trials;
};

Address trial_of(Search search, ivec2 cell, int index) {
  return address_of(search.trials, ivec2(cell.x, index * search.matches.size.y + cell.y), 32);
}

Trial attempt(Search search, ivec2 cell, vec2 vector) {
  const vec2 whole = floor(vector), part = vector - whole;
  const ivec2 first = cell * cell_side - 1, to_first = first + ivec2(whole);
  vec2 above[patch_side];  // a value and its slope
  Moments sums = {0, 0, 0, 0, vec2(0), vec2(0), vec2(0), 0};
  ROLLED(row, patch_side + 1) {
    float before = brightness_at(search.to, to_first + ivec2(0, row));
    UNROLLED(column, patch_side) {
      const float after = brightness_at(search.to, to_first + ivec2(column + 1, row));
      const vec2 upper = above[column], lower = {blend(before, after, part.x), after - before};
      if (row > 0) {
        const vec2 between = blend(upper, lower, part.y);
        add(sums, brightness_at(search.from, first + ivec2(column, row - 1)), between.x,
            vec2(between.y, lower.x - upper.x));
      }
      above[column] = lower, before = after;
    }
  }
  const float error = covariance(sums.miss_squared, sums.miss, 0.9 * sums.miss);
  return Trial(Match(vector, error, covariance(sums.own_squared, sums.own, sums.own)), step_of(sums));
}

vec2 guess(Search search, ivec2 cell, int index) {
  if (index == 5) return vec2(0);
  const ivec2 side = ivec2(index == 1, index == 3) - ivec2(index == 2, index == 4);
  return 2 * (exists(search.coarser) ? match_at(search.coarser, cell / 2 + side).vector : vec2(side));
}

struct Searches {
  Search backward, forward;
};

// Both directions' rows of cells lie one below the other.
Search search_in_row(Searches searches, inout int row) {
  if (row < searches.backward.matches.size.y) return searches.backward;
  row -= searches.backward.matches.size.y;
  return searches.forward;
}

struct GuessStage {
  Searches searches;
};

void run(GuessStage stage, ivec2 at) {
  const int rows = stage.searches.backward.matches.size.y + stage.searches.forward.matches.size.y;
  const int index = at.y / rows;
  ivec2 cell = ivec2(at.x, at.y - index * rows);
  const Search search = search_in_row(stage.searches, cell.y);
  const vec2 vector = guess(search, cell, index);
  Trial trial = {{vec2(0), huge, 0}, vec2(0)};
  if (index == 0 || !(block_length(vector - guess(search, cell, 0)) < 1)) trial = attempt(search, cell, vector);
  store(trial_of(search, cell, index), floatBitsToUint(from_match(trial.match)));
  store(trial_of(search, cell, index) + 16, floatBitsToUint(trial.step));
}

struct MatchStage {
  Searches searches;
};

void run(MatchStage stage, ivec2 cell) {
  const Search search = search_in_row(stage.searches, cell.y);
  Trial best;
  UNROLLED(index, guesses) {
    const Address address = trial_of(search, cell, index);
    const Trial other = {to_match(uintBitsToFloat(load16(address))), uintBitsToFloat(load8(address + 16))};
    if (index == 0 || other.match.error < best.match.error) best = other;
  }
  const Trial next = attempt(search, cell, best.match.vector + best.step);
  if (next.match.error < best.match.error) {
    best = next;
  } else {
    best.step *= 0.5;
  }
  best.match.vector += best.step;
  set_floats(search.matches, cell, from_match(best.match));
}
