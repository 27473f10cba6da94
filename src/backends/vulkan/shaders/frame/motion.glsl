bool is_consistent(vec2 vector, vec2 return_vector) {
  return block_length(vector + return_vector) <= 1 + 0.1 * block_length(vector);
}

struct CountMatchesStage {
  Map backward, forward;
  Survey survey;
};

void run(CountMatchesStage stage, ivec2 thread) {
  const float noise = 2e-5;
  vec4 votes = vec4(0);
  UNROLLED(nth, cells_per_tally) {
    ivec2 cell;
    if (!find_sample(thread, nth, stage.backward.size, cell)) break;
    const Match match = match_at(stage.backward, cell);
    const vec2 centre = (cell + 0.5) * cell_side - 0.5;
    const bool lost = match.error > 0.5 * match.contrast + noise ||
                      (match.contrast > noise &&
                       !is_consistent(match.vector, match_covering(stage.forward, centre + match.vector).vector));
    votes.xyz += vec3(lost, !lost && match.contrast > noise, 1);
  }
  stage.survey.tallies[thread.x][thread.y] = votes;
}

struct JudgeCutStage {
  Survey survey;
  Readings readings;
};

void run(JudgeCutStage stage, ivec2 at) {
  const vec4 votes = total_of(stage.survey);
  if (votes.x > 2 * votes.y && votes.x > 0.2 * votes.z) stage.readings.cut = 1;
}

struct MotionStage {
  Map current, previous, backward, coarse_forward;
  float step;
  Readings readings;
  Map motion;
};

float mismatch(MotionStage stage, ivec2 at, vec2 vector) {
  const ivec2 around[] = {{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}};
  float sum = 0;
  UNROLLED(index, 5) {
    const ivec2 pixel = at + around[index];
    sum += abs(brightness_at(stage.current, pixel) - shifted_brightness(stage.previous, pixel, vector));
  }
  return 0.2 * sum;
}

vec2 choose(MotionStage stage, ivec2 at) {
  const vec2 position = (at + 0.5) * (1 / (stage.step * cell_side)) - 0.5;
  const vec2 whole = floor(position), part = position - whole;
#define CORNER(index) stage.step* match_at(stage.backward, ivec2(whole) + ivec2(index % 2, index / 2)).vector
  vec2 best = blend(blend(CORNER(0), CORNER(1), part.x), blend(CORNER(2), CORNER(3), part.x), part.y);
  if (block_length(CORNER(0) - CORNER(3)) + block_length(CORNER(1) - CORNER(2)) < 2 * stage.step) return best;

  float least = mismatch(stage, at, best);
  ROLLED(index, 4) {
    const float error = mismatch(stage, at, CORNER(index));
    if (error < least) least = error, best = CORNER(index);
  }
#undef CORNER
  return best;
}

void run(MotionStage stage, ivec2 at) {
  uint halves = 0x7E007E00u;
  if (stage.readings.cut == 0) {
    const vec2 vector = choose(stage, at);
    const float to_coarse = 0.5 * (1 / stage.step);
    const vec2 back = match_covering(stage.coarse_forward, to_coarse * (at + vector)).vector;
    if (is_consistent(to_coarse * vector, back) || mismatch(stage, at, vector) < 0.02)
      halves = lanes(vector.x, vector.y);
  }
  store(address_of(stage.motion, at, 4), halves);
}
