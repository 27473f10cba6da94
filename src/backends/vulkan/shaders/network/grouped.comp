#version 460
#extension GL_GOOGLE_include_directive : require
// A block of 64 to 256 channels. Each team computes a slice of every layer in its registers, and the teams of
// a window hand each other their slices through shared memory.
#include "network/layers.glsl"
#include "wave/exchange.glsl"

const int chunks = channels / 32;
const int own_chunks = chunks / teams;  // 1 or 2
const int hidden_at_a_time = 2;

// The block's input, then the result of the feed-forward part; the groups' outputs, then the heads'.
const uint stream = 0, branch = has_one_buffer ? 0 : chunks * exchanged_chunk_words;

#define ADD_EXCHANGED_PRODUCTS(sums, outputs, buffer, matrix, matrix_outputs) \
  ADD_PRODUCTS_OF(Exchanged, sums, outputs, exchanged(buffer, chunk), chunks, matrix, matrix_outputs)

Tokens tokens;
Address weights;
uint first;  // of the team's chunks
Codes kept_skip;

// Where both lie in one buffer, the teams must finish reading before any writes.
void finish_reading() {
  if (has_one_buffer) barrier();
}

void leave_stream() {
  if (has_one_buffer) kept_skip = take_over(stream, first);
  finish_reading();
}

void enter() {
  if (skip_map.bytes == 0) {
    UNROLLED(part, own_chunks) hand_over(stream, first + part, read(tile_of(input_map, tokens), first + part));
    return;
  }
  const MapTile below = merged_tile(tokens);
  Sums x[2] = {zeros(), zeros()};
  Address gains;
  ROLLED(page, 2) {
    const Square up = take_squares(weights, chunks * own_chunks);
    gains = take_bytes(weights, own_chunks * gain_bytes);
    ADD_PRODUCTS(x, own_chunks, read_coarse(below, page * chunks + chunk), chunks, up)
  }
  UNROLLED(part, own_chunks) {
    const Sums skip = scale(read(tile_of(skip_map, tokens), first + part), gains + part * gain_bytes);
    hand_over(stream, first + part, to_e4m3(add(x[part], skip)));
  }
}

void run_groups() {
  ROLLED(group, own_chunks) {
    const Square expand = take_squares(weights, chunks * hidden_chunks);
    const Square contract = take_squares(weights, hidden_chunks);
    Sums sums = zeros();
    ROLLED(turn, hidden_chunks / hidden_at_a_time) {
      Sums hidden[hidden_at_a_time] = {zeros(), zeros()};
      const Square columns = nth(expand, turn * hidden_at_a_time), lines = nth(contract, turn * hidden_at_a_time);
      ADD_EXCHANGED_PRODUCTS(hidden, hidden_at_a_time, stream, columns, hidden_chunks)
      WRITTEN_OUT(part, hidden_at_a_time, sums = multiply_add(activated_to_e4m3(hidden[part]), nth(lines, part), sums));
    }
    leave_stream();
    hand_over(branch, first + group, to_e4m3(sums));
  }
}

// Keys and values borrow the team's part of `branch`, so the heads' outputs wait in registers.
void run_heads() {
  const Square room = shared_square_at(branch + first * exchanged_chunk_words);
  const bool holds_both = own_chunks * exchanged_chunk_words >= square_bytes;
  Codes earlier, latest;
  ROLLED(head, own_chunks) {
    const Square matrix = take_squares(weights, 3 * chunks);
    Sums qkv[3] = {zeros(), zeros(), zeros()};
    ADD_EXCHANGED_PRODUCTS(qkv, 3, stream, matrix, 3)
    leave_stream();
    earlier = latest;
    latest = window_attention(qkv, take_bytes(weights, head_constants_bytes), room, holds_both);
    barrier();
  }
  if (own_chunks == 2) hand_over(branch, first, earlier);
  hand_over(branch, first + own_chunks - 1, latest);
}

void join_branch(out Sums sums[2]) {
  const Square matrix = take_squares(weights, chunks * own_chunks);
  UNROLLED(part, own_chunks)
    sums[part] = scale(has_one_buffer ? kept_skip : take_over(stream, first + part), take_bytes(weights, gain_bytes));
  ADD_EXCHANGED_PRODUCTS(sums, own_chunks, branch, matrix, own_chunks)
}

void go_down(Sums raw[2]) {
  finish_reading();
  UNROLLED(part, own_chunks) hand_over(stream, first + part, pool(raw[part], tokens));
  barrier();
  ROLLED(page, 2) {
    const Square down = take_squares(weights, chunks * own_chunks);
    take_bytes(weights, own_chunks * gain_bytes);
    Sums sums[2] = {zeros(), zeros()};
    ADD_EXCHANGED_PRODUCTS(sums, own_chunks, stream, down, own_chunks)
    UNROLLED(part, own_chunks)
      write_coarse(pooled_tile(tokens), 2 * first + page * own_chunks + part, to_e4m3(sums[part]));
  }
}

// A dispatch may have only the last few windows before `tiles`: see schedule.hpp.
uint first_window() { return TOKEN_LANES == 4 && gl_NumWorkGroups.z == 1 ? tiles - gl_NumWorkGroups.x : 0; }

void main() {
  const Team team = own_team();
  tokens = tokens_of_window(first_window() + team.tile);
  weights = stream_of(team);
  first = team.index * own_chunks;

  Sums sums[2];
  enter();
  barrier();
  run_groups();
  barrier();
  join_branch(sums);
  finish_reading();
  UNROLLED(part, own_chunks) hand_over(stream, first + part, to_e4m3(sums[part]));
  barrier();
  run_heads();
  barrier();
  join_branch(sums);
  UNROLLED(part, own_chunks) write(tile_of(output_map, tokens), first + part, to_e4m3(sums[part]));
  if (pooled_map.bytes != 0) go_down(sums);
}
