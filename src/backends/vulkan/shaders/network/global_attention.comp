#version 460
#extension GL_GOOGLE_include_directive : require
// One global head's attention. No maximum is subtracted from the scores, so the sums over the keys need no
// rescaling as they go.
#include "network/layers.glsl"

void main() {
  const Team team = own_team();
  const Tokens tokens = tokens_in_order(team.tile);
  const Codes queries = read(tile_of(input_map, tokens), team.slice);
  Address pages = stream_of(team);

  // The zero keys that fill up the last tile add to the denominator, so it starts by that much lower.
  PerToken denominator;
  UNROLLED(row, rows) denominator.of[row] = -float(64 * tiles - grid.x * grid.y) * global_exponential_of_zero;

  Sums sums = zeros();
  ROLLED(tile, tiles) {
    const Square keys = take_squares(pages, 2), values = take_squares(pages, 2);
    Sums weights[2];
    UNROLLED(part, 2) weights[part] = exponentials(product(queries, nth(keys, part)), global_form);
    const PerToken share = token_sums(weights[0], weights[1]);
    UNROLLED(row, rows) denominator.of[row] += share.of[row];
    UNROLLED(part, 2) sums = multiply_add(small_to_e4m3(weights[part]), nth(values, part), sums);
  }
  write(tile_of(output_map, tokens), team.slice, to_e4m3(divide(sums, denominator)));
}
