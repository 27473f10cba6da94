#version 460
#extension GL_GOOGLE_include_directive : require
// One global head. Queries go to a map. Keys and values are written as matrices, which global_attention takes
// like weights.
#include "network/layers.glsl"

const float global_query_scale = 181.0 / 32;

void main() {
  const Team team = own_team();
  const Tokens tokens = tokens_in_order(team.tile);
  const MapTile y = tile_of(input_map, tokens);
  Address weights = stream_of(team);

  const Square matrix = take_squares(weights, 3 * 1024 / 32);
  Sums qkv[3] = {zeros(), zeros(), zeros()};
  const uint count = 1024 / 32 / input_teams;
  ADD_MAP_PRODUCTS(qkv, 3, y, team.share * count, count, matrix)
  UNROLLED(part, 3) qkv[part] = sum_across_teams(qkv[part], team);
  const Head head = make_head(qkv, global_query_scale * uintBitsToFloat(load_fixed4(weights)));
  if (team.share != 0) return;
  write(tile_of(output_map, tokens), team.slice, head.queries);

  if (team.tile >= tiles) return;
  const Square page = square_at(keys_and_values + Address(team.slice * tiles + team.tile) * (4 * square_bytes));
  scatter_keys(page, head.keys);
  scatter_values(nth(page, 2), head.values);
}
