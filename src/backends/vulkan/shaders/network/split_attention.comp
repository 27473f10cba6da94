#version 460
#extension GL_GOOGLE_include_directive : require
// One head of a 512-channel block, from its projection to its attention.
#include "network/layers.glsl"

void main() {
  const Team team = own_team();
  const Tokens tokens = tokens_of_window(team.tile);
  const MapTile y = tile_of(input_map, tokens);
  Address weights = stream_of(team);

  const Square matrix = take_squares(weights, 3 * 512 / 32);
  Sums qkv[3] = {zeros(), zeros(), zeros()};
  ADD_MAP_PRODUCTS(qkv, 3, y, 0, 512 / 32, matrix)
  write(tile_of(output_map, tokens), team.slice, window_attention(qkv, weights, team));
}
