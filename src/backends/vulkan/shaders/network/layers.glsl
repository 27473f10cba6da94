// The parts that blocks of every width are made of. Weights lie as in gpu/kernels/designs.hpp.
#include "wave/wave.glsl"
#include "network/maps.glsl"

layout(constant_id = 5) const int channels = 32;  // that a tile's teams compute together
layout(constant_id = 6) const int entry = 0;
layout(constant_id = 7) const int exit = 0;

// Numbered as in model/block.hpp.
const int entry_plain = 0, entry_lift = 1, entry_merge = 2, entry_last_merge = 3;
const int exit_plain = 0, exit_pool = 1, exit_down = 2, exit_head = 3;

const int hidden_chunks = 4;  // of one group
const int head_constants_bytes = bias_bytes + 16;

// A team's weights, from which it takes one part after another.
Address stream_of(Team team) { return streams + Address(team.slice) * stream_bytes; }

Address take_bytes(inout Address stream, uint bytes) {
  stream += bytes;
  return stream - bytes;
}

Square take_squares(inout Address stream, uint count) { return square_at(take_bytes(stream, count * square_bytes)); }

// sums[0 to outputs) += input times the first columns of a matrix. `input` is an expression in `chunk`.
#define ADD_PRODUCTS_OF(Input, sums, outputs, input, input_chunks, matrix, matrix_outputs)     \
  ROLLED(chunk, input_chunks) {                                                                \
    const Input left = input;                                                                  \
    const Square right = nth(matrix, chunk * (matrix_outputs));                                \
    WRITTEN_OUT(part, outputs, sums[part] = multiply_add(left, nth(right, part), sums[part])); \
  }
#define ADD_PRODUCTS(sums, outputs, input, input_chunks, matrix) \
  ADD_PRODUCTS_OF(Codes, sums, outputs, input, input_chunks, matrix, outputs)

// The same for a map's chunks from `first` on.
#define ADD_MAP_PRODUCTS(sums, outputs, tile, first, count, matrix) \
  ADD_PRODUCTS(sums, outputs, read(tile, first + chunk), count, nth(matrix, (first) * (outputs)))

// With only two outputs, there are too few products to hide a load behind. So where squares fit in registers, each
// of two slots is refilled as soon as it has served.
#ifdef FETCHES_SQUARES
#define FILL_SLOT(chunk, outputs, tile, matrix) \
  left[slot] = read_bytes(tile, chunk);         \
  UNROLLED(part, outputs) right[slot][part] = fetch(nth(matrix, (chunk) * (outputs) + part));
#define ADD_NARROW_MAP_PRODUCTS(sums, outputs, tile, first, count, matrix)                        \
  {                                                                                               \
    const int slots = 2;                                                                          \
    Bytes left[slots];                                                                            \
    Fetched right[slots][2];                                                                      \
    UNROLLED(slot, slots) {                                                                       \
      FILL_SLOT(first + slot, outputs, tile, matrix)                                              \
    }                                                                                             \
    ROLLED(turn, (count) / slots)                                                                 \
      UNROLLED(slot, slots) {                                                                     \
        const Halves values = Halves(from_bytes(left[slot]).at);                                  \
        UNROLLED(part, outputs) sums[part] = multiply_add(values, right[slot][part], sums[part]); \
        FILL_SLOT(first + min((turn + 1) * slots, (count) - slots) + slot, outputs, tile, matrix) \
      }                                                                                           \
  }
const int unrolled_hidden_chunks = 2;
#else
#define ADD_NARROW_MAP_PRODUCTS ADD_MAP_PRODUCTS
const int unrolled_hidden_chunks = 1;
#endif

// Gives each of the teams that share a slice's inputs the sum of all their sums. They are alone in their workgroup.
Sums sum_across_teams(Sums sums, Team team) {
#if REAL_BYTES == 2
  if (input_teams == 1) return sums;
  const int team_words = TEAM_THREADS * rows * run_pairs;
#define SHARED_PAIR(share) shared_memory[(share) * team_words + (row * TEAM_THREADS + team_thread()) * run_pairs + pair]
  barrier();
  EACH_PAIR SHARED_PAIR(team.share) = packFloat2x16(sums.at[row][pair]);
  barrier();
  sums = zeros();
  UNROLLED(share, input_teams) EACH_PAIR sums.at[row][pair] += unpackFloat2x16(SHARED_PAIR(share));
#endif
  return sums;
}

PerToken sum_across_teams(PerToken sums, Team team) {
  if (input_teams == 1) return sums;
#define SHARED_NUMBER(share) shared_memory[((share) * rows + row) * TEAM_THREADS + team_thread()]
  barrier();
  UNROLLED(row, rows) SHARED_NUMBER(team.share) = floatBitsToUint(sums.of[row]);
  barrier();
  UNROLLED(row, rows) {
    sums.of[row] = 0;
    UNROLLED(share, input_teams) sums.of[row] += uintBitsToFloat(SHARED_NUMBER(share));
  }
  return sums;
}

struct Head {
  Codes queries, keys, values;
};

Head make_head(Sums qkv[3], float query_length) {
  return Head(to_e4m3(with_length(qkv[0], query_length)), small_to_e4m3(with_length(qkv[1], 1)), to_e4m3(qkv[2]));
}

// Keys and values pass through shared memory, where they become the matrices of the two products. In a room of
// two squares they take turns. The caller sees to it that nobody still reads the room.
Codes window_attention(Sums qkv[3], Address constants, Square room, bool holds_both) {
  const Head head = make_head(qkv, uintBitsToFloat(load_fixed4(constants + bias_bytes)));
  const Square keys = room, values = nth(room, holds_both ? 2 : 0);
  scatter_keys(keys, head.keys);
  if (holds_both) scatter_values(values, head.values);
  barrier();
  Sums weights[2];
  WRITTEN_OUT(part, 2, {
    weights[part] = exponentials(multiply_add(head.queries, nth(keys, part), load_bias(constants, part)), window_form);
  });
  if (!holds_both) {
    barrier();
    scatter_values(values, head.values);
    barrier();
  }
  const PerToken total = token_sums(weights[0], weights[1]);
  Sums attended = zeros();
  WRITTEN_OUT(part, 2,
              attended = multiply_add(small_to_e4m3(divide(weights[part], total)), nth(values, part), attended));
  return to_e4m3(attended);
}

// For a kernel whose shared memory holds nothing else.
Codes window_attention(Sums qkv[3], Address constants, Team team) {
  return window_attention(qkv, constants, nth(shared_square_at(0), 4 * team.place), true);
}
