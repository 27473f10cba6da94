// What a lane holds of a tile. GLSL has no templates, so each type is one chunk of 32 channels.

const int cell_tokens = TOKEN_LANES == 4 ? 2 : 1;
const int cell_lanes = 16 * TOKEN_LANES / cell_tokens;  // that share 16 tokens
const int rows = 64 * TOKEN_LANES / TEAM_THREADS;       // tokens in a lane
const int cells = rows / cell_tokens;
const int run_channels = 32 / TOKEN_LANES;
const int run_pairs = run_channels / 2;
const int run_code_words = run_channels * CODE_BYTES / 4;
const int run_byte_words = run_channels / 4;

// Unrounded values: the results of products.
struct Sums {
  Pair at[rows][run_pairs];
};

// Values rounded to E4M3, as the matrix instruction takes them: the left-hand sides of products.
struct Codes {
  uint at[rows][run_code_words];
};

// The same, as they lie in maps.
struct Bytes {
  uint at[rows][run_byte_words];
};

// For the lift and the head.
struct Halves {
  uint at[rows][run_pairs];
};

// One number for each of a lane's tokens.
struct PerToken {
  float of[rows];
};

#define EACH_PAIR     \
  UNROLLED(row, rows) \
    UNROLLED(pair, run_pairs)

Sums zeros() {
  Sums sums;
  EACH_PAIR sums.at[row][pair] = Pair(0);
  return sums;
}

uint team_thread() { return gl_LocalInvocationIndex % TEAM_THREADS; }
uint lane() { return gl_LocalInvocationIndex % cell_lanes; }
uint lane_run() { return TOKEN_LANES == 4 ? lane() % 4 : lane() / 16; }

// Which of a cell's 16 tokens comes first in this lane.
uint lane_token() {
  if (TOKEN_LANES == 4) return lane() / 4 * 2;
  if (TOKEN_LANES == 2) return lane() % 16;
  return (lane() & 1) | (lane() & 2) << 2 | (lane() & 12) >> 1;  // a 2 x 2 square fits the smallest subgroup
}

// Which of the tile's tokens a lane holds in a row.
uint token_of(int row) {
  return 16 * (team_thread() / cell_lanes * cells + row / cell_tokens) + lane_token() + row % cell_tokens;
}

// Transposes two words of two halves. The first thread of the two keeps the first halves.
uint swap_halves(uint own, uint other, bool is_first) {
  return is_first ? (own & 0xFFFF) | other << 16 : other >> 16 | (own & 0xFFFF0000u);
}

// A team computes one slice of the output channels for one tile.
struct Team {
  uint tile;
  uint place;  // of that tile in the workgroup
  uint index;  // among the tile's teams
  uint slice;
  uint share;  // of that slice's inputs
};

// Tiles go on along z, since a device need not take more than 65535 workgroups along x.
Team own_team() {
  const bool is_alone = teams * group_tiles * input_teams == 1;
  const uint in_group = is_alone ? 0 : same_in_wave(gl_LocalInvocationIndex / TEAM_THREADS);
  const uint number = in_group / input_teams;
  const uint group = gl_WorkGroupID.z * gl_NumWorkGroups.x + gl_WorkGroupID.x;
  const uint place = group_tiles == 1 ? 0 : number / teams, index = number - place * teams;
  return Team(group * group_tiles + place, place, index, gl_WorkGroupID.y * teams + index, in_group % input_teams);
}
