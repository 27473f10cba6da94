#version 460
#extension GL_GOOGLE_include_directive : require
// A product of the 512- and 1024-channel levels, with what stands before and after it.
#include "network/layers.glsl"

const int own_chunks = channels / 32;  // 2 or 4

void main() {
  const Team team = own_team();
  const uint first = team.slice * own_chunks;
  const bool merges = entry == entry_merge, pools = pooled_map.bytes != 0;
  const Tokens tokens = merges || pools ? tokens_of_window(team.tile) : tokens_in_order(team.tile);

  Sums sums[4] = {zeros(), zeros(), zeros(), zeros()};
  if (skip_map.bytes != 0) {
    UNROLLED(part, own_chunks) {
      sums[part] = scale(read(tile_of(skip_map, tokens), first + part), skip_gains + (first + part) * gain_bytes);
    }
  }
  const MapTile x = merges ? merged_tile(tokens) : tile_of(input_map, tokens);
  ADD_PRODUCTS(sums, own_chunks, merges ? read_coarse(x, chunk) : read(x, chunk), inputs / 32,
               square_at(stream_of(team)))

  UNROLLED(part, own_chunks) {
    if (activates != 0) sums[part] = activate(sums[part]);
    write(tile_of(output_map, tokens), first + part, to_e4m3(sums[part]));
    if (pools) write_coarse(pooled_tile(tokens), first + part, pool(sums[part], tokens));
  }
}
