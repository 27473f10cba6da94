// Radeons: products are transposed, with the weights on the left, so that a lane's sums are channels of one
// token. An instruction fills half a run of them.

const bool words_hold_inputs = true;

#define ON_HALF_RUN(sums, row, part, multiply)                  \
  Pair tile[4];                                                 \
  UNROLLED(pair, 4) tile[pair] = sums.at[row][4 * part + pair]; \
  multiply;                                                     \
  UNROLLED(pair, 4) sums.at[row][4 * part + pair] = tile[pair];

uvec4 piece_of(Halves halves, int row, int piece) {
  uvec4 words;
  UNROLLED(word, 4) words[word] = halves.at[row][4 * piece + word];
  return words;
}

#if defined(FAMILY_rdna3)

uint code_offset(uint in_word, uint other) {
  return 512 * (other / 8 % 2) + 128 * (in_word / 8) + 8 * (2 * (other % 8) + other / 16) + in_word % 8;
}

// Each instruction wants a whole run in both lanes of a token.
Sums multiply_add(Halves left, Square right, Sums sums) {
  right = moved(right, 16 * lane_token());
  UNROLLED(run, 2) {
    Halves whole;
    EACH_PAIR whole.at[row][pair] = of_lane(left.at[row][pair], 16 * run + lane_token());
    const uvec4 tokens[] = {piece_of(whole, 0, 0), piece_of(whole, 0, 1)};
    UNROLLED(part, 2) {
      const uvec4 weights[] = {piece_of(right, 64 * part + 32 * run), piece_of(right, 64 * part + 32 * run + 16)};
      ON_HALF_RUN(sums, 0, part, multiply_halves(weights, tokens, tile))
    }
  }
  return sums;
}

#else

uint code_offset(uint in_word, uint other) {
  return 512 * (other / 8 % 2) + 32 * (8 * (other / 16) + other % 8) + in_word;
}

// A lane gives eight inputs of its token to each instruction.
Sums multiply_add(Halves left, Square right, Sums sums) {
  right = moved(right, 64 * lane_token() + 32 * lane_run());
  UNROLLED(part, 2)
    UNROLLED(step, 2) {
      const uvec4 weights[] = {piece_of(right, 64 * part + step)};
      UNROLLED(row, rows) {
        ON_HALF_RUN(sums, row, part, multiply_halves(weights, uvec4[](piece_of(left, row, step)), tile))
      }
    }
  return sums;
}

#endif

#if CODE_BYTES == 1
Sums multiply_add(Codes left, Square right, Sums sums) {
  right = moved(right, 32 * lane_token() + 16 * lane_run());
  UNROLLED(part, 2) {
    const uvec4 weights = piece_of(right, 32 * part);
    UNROLLED(row, rows)
      UNROLLED(step, 2) {
        const uvec2 tokens = uvec2(left.at[row][2 * step], left.at[row][2 * step + 1]);
        ON_HALF_RUN(sums, row, part, multiply_bytes(step == 0 ? weights.xy : weights.zw, tokens, tile))
      }
  }
  return sums;
}
#endif

float from_lane(float value, uint lane_mask) { return uintBitsToFloat(from_lane(floatBitsToUint(value), lane_mask)); }

// From each lane's share of its tokens' sums, the whole sums.
PerToken sum_across_runs(Pair shares[rows]) {
  PerToken totals;
  UNROLLED(row, rows) {
    const float share = shares[row].x + shares[row].y;
    totals.of[row] = share + from_lane(share, 16);
  }
  return totals;
}

// Gives each token of a window the sum of its 2 x 2 square. A wave's row of tokens is two rows of the window.
void sum_across_squares(inout Pair values[rows]) {
  UNROLLED(row, rows) {
    values[row] += Pair(from_lane(values[row].x, 1), from_lane(values[row].y, 1));
    values[row] += Pair(from_lane(values[row].x, 8), from_lane(values[row].y, 8));
  }
}
