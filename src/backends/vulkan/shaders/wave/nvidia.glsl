// NVIDIA: tokens are the instruction's rows, two in a lane, and sums are halves. Elements 0 to 3 of an operand
// or a sum are the first token's, and 4 to 7 the second's, which is not the order of PTX's registers.

const bool words_hold_inputs = true;

#if MATRIX_SIDE == 0
uint code_offset(uint in_word, uint other) {
  return 256 * (in_word / 8) + 32 * (other % 8) + 8 * (other / 8) + in_word % 8;
}

uint hidden_zero();

// Words of two halves: the sums over even and over odd inputs, for each of a lane's channels and tokens.
struct Products {
  uvec4 of[run_channels];
};

uint fma_pairs(uint a, uint b, uint c) {
  return packFloat2x16(fma(unpackFloat2x16(a), unpackFloat2x16(b), unpackFloat2x16(c)));
}

void add_channel(Halves run, uvec4 weights, inout uvec4 products) {
  WRITTEN_OUT(pair, run_pairs,
              WRITTEN_OUT(row, rows, products[row] = fma_pairs(run.at[row][pair], weights[pair], products[row])));
}

void add_run(Halves run, Square weights, inout Products products) {
  WRITTEN_OUT(pair, run_pairs, {
    add_channel(run, piece_of(weights, 8 * pair), products.of[2 * pair]);
    add_channel(run, piece_of(weights, 8 * pair + 4), products.of[2 * pair + 1]);
  });
}

Pair total_of(Products products, int row, int pair) {
  const Pair first = unpackFloat2x16(products.of[2 * pair][row]),
             second = unpackFloat2x16(products.of[2 * pair + 1][row]);
  return Pair(first.x, second.x) + Pair(first.y, second.y);
}

// Has a whole square come into the L1 cache at once, where each turn would wait for its own quarter. Gives zero.
uint touch(Square square) {
  if (square.is_shared) return 0;
  const Address own = square.address + 32 * lane();
  return (load_fixed4(own) | load_fixed4(own + square_bytes / 2)) & hidden_zero();
}

// Each weight serves a lane's four tokens, whose inputs come a run at a time: `run` is an expression in `turn`.
// The driver unrolls any loop whose length it knows, until it has no room left to unroll those over registers.
#define ADD_RUNS(sums, run, right)                                                                                    \
  const uint zero = touch(right);                                                                                     \
  Products products;                                                                                                  \
  WRITTEN_OUT(pair, run_pairs, products.of[2 * pair] = products.of[2 * pair + 1] = uvec4(0));                         \
  ROLLED(turn, TOKEN_LANES + hidden_zero()) add_run(run, moved(moved(right, 16 * lane_run()), 512 * turn), products); \
  products.of[0][0] |= zero;                                                                                          \
  WRITTEN_OUT(row, rows, WRITTEN_OUT(pair, run_pairs, sums.at[row][pair] += total_of(products, row, pair)))

Halves run_of(Halves halves, uint run) {
  const uint owner = lane() - lane_run() + run;
  WRITTEN_OUT(row, rows, WRITTEN_OUT(pair, run_pairs, halves.at[row][pair] = of_lane(halves.at[row][pair], owner)));
  return halves;
}

Sums multiply_add(Halves left, Square right, Sums sums) {
  ADD_RUNS(sums, run_of(left, turn), right);
  return sums;
}
#else
uint code_offset(uint in_word, uint other) {
  const uint lane = 8 * (other / 8) + 4 * (other % 2) + in_word / 8;
  return 512 * (other / 4 % 2) + 256 * (in_word / 4 % 2) + 8 * lane + 4 * (other / 2 % 2) + in_word % 4;
}

// A lane's share of a square, in its registers: for each 16 outputs, each 16 inputs.
#define FETCHES_SQUARES
struct Fetched {
  uvec4 at[2][2];
};

Fetched fetch(Square square) {
  Fetched fetched;
  UNROLLED(part, 2)
    UNROLLED(step, 2) fetched.at[part][step] = piece_of(moved(square, 16 * lane()), 64 * part + 32 * step);
  return fetched;
}

Sums multiply_add(Halves left, Fetched right, Sums sums) {
  UNROLLED(part, 2)
    UNROLLED(cell, cells) {
      Pair tile[4];
      UNROLLED(pair, 4) tile[pair] = sums.at[2 * cell + pair / 2][2 * part + pair % 2];
      UNROLLED(step, 2) {
        uvec4 tokens;
        UNROLLED(word, 4) tokens[word] = left.at[2 * cell + word / 2][2 * step + word % 2];
        multiply_halves(uvec4[](tokens), uvec4[](right.at[part][step]), tile);
      }
      UNROLLED(pair, 4) sums.at[2 * cell + pair / 2][2 * part + pair % 2] = tile[pair];
    }
  return sums;
}

Sums multiply_add(Halves left, Square right, Sums sums) { return multiply_add(left, fetch(right), sums); }
#endif

Pair from_lane(Pair value, uint lane_mask) { return unpackFloat2x16(from_lane(packFloat2x16(value), lane_mask)); }

// From each lane's share of its tokens' sums, the whole sums. Two tokens travel in one register.
PerToken sum_across_runs(Pair shares[rows]) {
  PerToken totals;
  UNROLLED(cell, cells) {
    Pair both = Pair(shares[2 * cell].x, shares[2 * cell + 1].x) + Pair(shares[2 * cell].y, shares[2 * cell + 1].y);
    UNROLLED(round, 2) both += from_lane(both, 1 << round);
    UNROLLED(token, 2) totals.of[2 * cell + token] = both[token];
  }
  return totals;
}

// Gives each token of a window the sum of its 2 x 2 square. A cell is the top or the bottom of one.
void sum_across_squares(inout Pair values[rows]) {
  UNROLLED(cell, cells) {
    const Pair side = values[2 * cell] + values[2 * cell + 1];
    values[2 * cell] = values[2 * cell + 1] = side + from_lane(side, 16);
  }
}
