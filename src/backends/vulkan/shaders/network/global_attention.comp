#version 460
#extension GL_GOOGLE_include_directive : require
// One global head's attention. No maximum is subtracted from the scores, so the sums over the keys need no
// rescaling as they go.
#include "network/layers.glsl"

void main() {
  const Team team = own_team();
  const Tokens tokens = tokens_in_order(team.tile);
  const Codes queries = read(tile_of(input_map, tokens), team.slice);
  const Square pages = square_at(stream_of(team));

  // The zero keys that fill up the last tile add to the denominator, so it starts by that much lower.
  const uint zero_keys = team.share == 0 ? 64 * tiles - grid.x * grid.y : 0;
  PerToken denominator;
  UNROLLED(row, rows) denominator.of[row] = -float(zero_keys) * global_exponential_of_zero;

  // Teams take the tiles in turn. One that has none left goes through the last again, for nothing.
  Sums sums = zeros();
  ROLLED(turn, (tiles + input_teams - 1) / input_teams) {
    const uint tile = turn * input_teams + team.share;
    const bool is_surplus = input_teams > 1 && tile >= tiles;
    const Square keys = nth(pages, 4 * (is_surplus ? tiles - 1 : tile)), values = nth(keys, 2);
    Sums weights[2];
    WRITTEN_OUT(part, 2, weights[part] = exponentials(product(queries, nth(keys, part)), global_form));
    if (is_surplus) weights = Sums[](zeros(), zeros());
    const PerToken share = token_sums(weights[0], weights[1]);
    UNROLLED(row, rows) denominator.of[row] += share.of[row];
    WRITTEN_OUT(part, 2, sums = multiply_add(small_to_e4m3(weights[part]), nth(values, part), sums));
  }
  const Sums attended = divide(sum_across_teams(sums, team), sum_across_teams(denominator, team));
  if (team.share == 0) write(tile_of(output_map, tokens), team.slice, to_e4m3(attended));
}
