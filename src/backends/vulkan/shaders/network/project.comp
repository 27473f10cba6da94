#version 460
#extension GL_GOOGLE_include_directive : require
// A product of the 512- and 1024-channel levels, with what stands before and after it.
#include "network/layers.glsl"

const int own_chunks = channels / 32;  // 1, 2 or 4

void main() {
  const Team team = own_team();
  const uint first = team.slice * own_chunks;
  const bool merges = entry == entry_merge, pools = pooled_map.bytes != 0;
  const Tokens tokens = merges || pools ? tokens_of_window(team.tile) : tokens_in_order(team.tile);

  Sums sums[4] = {zeros(), zeros(), zeros(), zeros()};
  if (skip_map.bytes != 0 && team.share == 0) {
    UNROLLED(part, own_chunks) {
      sums[part] = scale(read(tile_of(skip_map, tokens), first + part), skip_gains + (first + part) * gain_bytes);
    }
  }
  const MapTile x = merges ? merged_tile(tokens) : tile_of(input_map, tokens);
  const Square matrix = square_at(stream_of(team));
  const uint count = inputs / 32 / input_teams, from = team.share * count;
  if (merges) {
    ADD_PRODUCTS(sums, own_chunks, read_coarse(x, from + chunk), count, nth(matrix, from * own_chunks))
  } else {
    ADD_NARROW_MAP_PRODUCTS(sums, own_chunks, x, from, count, matrix)
  }

  UNROLLED(part, own_chunks) {
    const bool writes = part % input_teams == team.share;
    Sums total = sum_across_teams(sums[part], team);
    if (writes && activates != 0) total = activate(total);
    if (writes) write(tile_of(output_map, tokens), first + part, to_e4m3(total));
    if (!pools) continue;
    const Codes pooled = pool(total, tokens);
    if (writes) write_coarse(pooled_tile(tokens), first + part, pooled);
  }
}
