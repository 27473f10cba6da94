const int survey_columns = 64, survey_rows = 128, cells_per_tally = 4;

// The last column has the rows' sums.
layout(buffer_reference, buffer_reference_align = 16, scalar) buffer Survey { vec4 tallies[][survey_rows]; };

// Where a thread's nth sample lies, if it has one.
bool find_sample(ivec2 thread, int nth, ivec2 image, out ivec2 at) {
  const ivec2 grid = min(image, ivec2(survey_columns * cells_per_tally, survey_rows));
  const ivec2 cell = ivec2(thread.x * cells_per_tally + nth, thread.y);
  const uint scatter = noise_seed(cell, 0);
  at = (cell * image + ivec2(uvec2(scatter & 0xFFFF, scatter >> 16) * uvec2(image) >> 16)) / grid;
  return all(lessThan(cell, grid));
}

vec4 total_of(Survey survey) {
  vec4 sum = vec4(0);
  ROLLED(turn, survey_rows / 16)
    UNROLLED(row, 16) sum += survey.tallies[survey_columns][16 * turn + row];
  return sum;
}

struct SumRowsStage {
  Survey survey;
};

void run(SumRowsStage stage, ivec2 at) {
  vec4 sum = vec4(0);
  ROLLED(turn, survey_columns / 16)
    UNROLLED(column, 16) sum += stage.survey.tallies[16 * turn + column][at.x];
  stage.survey.tallies[survey_columns][at.x] = sum;
}

struct CountDepthStage {
  Image depth;
  Survey survey;
};

void run(CountDepthStage stage, ivec2 thread) {
  const float first = scalar_at(stage.depth, ivec2(0));
  vec4 votes = vec4(0);
  UNROLLED(nth, cells_per_tally) {
    ivec2 at;
    if (!find_sample(thread, nth, stage.depth.size, at)) break;
    const float value = scalar_at(stage.depth, at);
    votes.xyz += vec3(value == 0 ? 1 : value == 1 ? -1 : 0, value < 0.5 ? 1 : -1, value != first);
  }
  stage.survey.tallies[thread.x][thread.y] = votes;
}

struct JudgeDepthStage {
  Survey survey;
  Readings readings;
};

void run(JudgeDepthStage stage, ivec2 at) {
  const vec4 votes = total_of(stage.survey);
  if (votes.z != 0)
    stage.readings.depth_kind = (votes.x != 0 ? votes.x : votes.y) > 0 ? depth_inverted : depth_standard;
}
