#version 460
#extension GL_GOOGLE_include_directive : require
// A block of 32 channels. All but a window's keys and values stays in registers.
#include "network/layers.glsl"

struct Page {
  Square expand, contract, qkv, projection;
  Square way_in;   // the lift or the merge
  Square way_out;  // the head or the way down
  Address ffn_gain, attention_gain, skip_gain, up_gain, attention;
};

Page page_at(Address stream) {
  return Page(take_squares(stream, hidden_chunks), take_squares(stream, hidden_chunks), take_squares(stream, 3),
              take_squares(stream, 1), take_squares(stream, 2), take_squares(stream, 2), take_bytes(stream, gain_bytes),
              take_bytes(stream, gain_bytes), take_bytes(stream, gain_bytes), take_bytes(stream, gain_bytes), stream);
}

// The block's input before it is rounded, which is what its first skip takes.
Sums enter(Tokens tokens, Page weights) {
  if (entry == entry_lift) return without_nan(multiply_add(read_features(tokens), weights.way_in, zeros()));
  const MapTile below = merged_tile(tokens);
  Sums x = scale(read(tile_of(skip_map, tokens), 0), weights.skip_gain);
  if (entry == entry_last_merge) return add(x, scale(read_coarse(below, 0), weights.up_gain));
  WRITTEN_OUT(chunk, 2, x = multiply_add(read_coarse(below, chunk), nth(weights.way_in, chunk), x));
  return x;
}

void leave(Tokens tokens, Page weights, Sums raw) {
  if (exit == exit_head) {
    write_head(tokens, to_halves(multiply_add(to_halves(raw), weights.way_out, zeros())));
    return;
  }
  write(tile_of(output_map, tokens), 0, to_e4m3(raw));
  if (exit == exit_plain) return;
  const Codes pooled = pool(raw, tokens);
  if (exit == exit_pool) {
    write_coarse(pooled_tile(tokens), 0, pooled);
  } else {
    WRITTEN_OUT(chunk, 2,
                write_coarse(pooled_tile(tokens), chunk, to_e4m3(product(pooled, nth(weights.way_out, chunk)))));
  }
}

void main() {
  const Team team = own_team();
  const Tokens tokens = tokens_of_window(team.tile);
  const Page weights = page_at(streams);

  Codes x;
  Sums y;
  if (entry == entry_plain) {
    x = read(tile_of(input_map, tokens), 0);
    y = to_sums(x);
  } else {
    y = enter(tokens, weights);
    x = to_e4m3(y);
  }
  // If the loop's sums began as the skip, NVIDIA's driver would repack them in every turn.
  Sums branch = zeros();
  ROLLED(turn, hidden_chunks / unrolled_hidden_chunks)
    UNROLLED(step, unrolled_hidden_chunks) {
      const uint part = turn * unrolled_hidden_chunks + step;
      const Codes hidden = activated_to_e4m3(product(x, nth(weights.expand, part)));
      branch = multiply_add(hidden, nth(weights.contract, part), branch);
    }
  y = add_scaled(branch, y, weights.ffn_gain);

  const Codes rounded = to_e4m3(y);
  Sums qkv[3];
  WRITTEN_OUT(part, 3, qkv[part] = product(rounded, nth(weights.qkv, part)));
  const Codes attended = window_attention(qkv, weights.attention, team);
  leave(tokens, weights, multiply_add(attended, weights.projection, scale(y, weights.attention_gain)));
}
