#version 460
#extension GL_GOOGLE_include_directive : require
// One group of a 512-channel block, from the block's input to its 64 outputs.
#include "network/layers.glsl"

void main() {
  const Team team = own_team();
  const Tokens tokens = tokens_in_order(team.tile);
  const MapTile x = tile_of(input_map, tokens);
  Address weights = stream_of(team);

  const Square mix = take_squares(weights, 2 * 512 / 32);
  Sums sums[2] = {zeros(), zeros()};
  const uint count = 512 / 32 / input_teams;
  ADD_NARROW_MAP_PRODUCTS(sums, 2, x, team.share * count, count, mix)
  const Codes mixed[2] = {to_e4m3(sum_across_teams(sums[0], team)), to_e4m3(sum_across_teams(sums[1], team))};

  // Two teams take a page each.
  sums = Sums[](zeros(), zeros());
  take_squares(weights, team.share * 4 * hidden_chunks);
  ROLLED(page, 2 / input_teams) {
    const Square expand = take_squares(weights, 2 * hidden_chunks), contract = take_squares(weights, 2 * hidden_chunks);
    ROLLED(turn, hidden_chunks / unrolled_hidden_chunks)
      UNROLLED(step, unrolled_hidden_chunks) {
        const uint part = turn * unrolled_hidden_chunks + step;
        const Square column = nth(expand, part), row = nth(contract, 2 * part);
        const Codes hidden =
            activated_to_e4m3(multiply_add(mixed[1], nth(column, hidden_chunks), product(mixed[0], column)));
        WRITTEN_OUT(chunk, 2, sums[chunk] = multiply_add(hidden, nth(row, chunk), sums[chunk]));
      }
  }
  UNROLLED(chunk, 2) {
    const Sums total = sum_across_teams(sums[chunk], team);
    if (chunk % input_teams == team.share) write(tile_of(output_map, tokens), 2 * team.slice + chunk, to_e4m3(total));
  }
}
