// NVIDIA: tokens are the instruction's rows, two in a lane, and sums are halves. Elements 0 to 3 of an operand
// or a sum are the first token's, and 4 to 7 the second's, which is not the order of PTX's registers.

const bool words_hold_inputs = true;
uint code_offset(uint in_word, uint other) {
  return 32 * (8 * (other % 8 / 2) + 2 * (other / 8) + other % 2) + in_word;
}

Sums multiply_add(Halves left, Square right, Sums sums) {
  right = moved(right, 16 * lane());
  UNROLLED(part, 2) {
    const uvec4 first = piece_of(right, 64 * part), second = piece_of(right, 64 * part + 32);
    UNROLLED(cell, cells) {
      Pair tile[4];
      UNROLLED(pair, 4) tile[pair] = sums.at[2 * cell + pair / 2][2 * part + pair % 2];
      UNROLLED(step, 2) {
        uvec4 tokens;
        UNROLLED(word, 4) tokens[word] = left.at[2 * cell + word / 2][2 * step + word % 2];
        multiply_halves(uvec4[](tokens), uvec4[](step == 0 ? uvec4(first.xy, second.xy) : uvec4(first.zw, second.zw)),
                        tile);
      }
      UNROLLED(pair, 4) sums.at[2 * cell + pair / 2][2 * part + pair % 2] = tile[pair];
    }
  }
  return sums;
}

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
