// A thread for each token. All threads read the same weight at the same time, and sums are packed halves.

// A square's rows are inputs, and a word holds two outputs.
const bool words_hold_inputs = false;
uint code_offset(uint in_word, uint other) { return 32 * other + in_word; }

// Registers cannot be indexed, so a rolled loop takes the first words of the input and then moves the rest up.
#if MATRIX_SIDE == 0
layout(constant_id = 4) const int words_at_a_time = 8;  // fewer for drivers that compile slowly

void add_first_inputs(Halves left, Square right, inout Sums sums) {
  UNROLLED(channel, 2 * words_at_a_time) {
    const f16vec2 factor = f16vec2(unpackFloat2x16(left.at[0][channel / 2])[channel % 2]);
    UNROLLED(piece, 4) {
      const uvec4 weights = piece_of(right, 4 * channel + piece);
      UNROLLED(word, 4) {
        sums.at[0][4 * piece + word] = fma(factor, unpackFloat2x16(weights[word]), sums.at[0][4 * piece + word]);
      }
    }
  }
}
#else
const int words_at_a_time = 4;

// Between eight halves in each of eight lanes.
uvec4 transposed(uvec4 words) {
  UNROLLED(word, 4) words[word] = swap_halves(words[word], from_lane(words[word], 1), lane() % 2 == 0);
  UNROLLED(bit, 2) {
    const uvec4 own = words;
    UNROLLED(word, 4) {
      const uint other = from_lane(own[word ^ 1 << bit], 2 << bit);
      if ((lane() >> bit + 1 & 1) != (word >> bit & 1)) words[word] = other;
    }
  }
  return words;
}

// In lavapipe's 8 x 8 matrices a lane holds one input of both operands, and one column of the sums. So with the
// weights on the left, it gets its own token's.
void add_first_inputs(Halves left, Square right, inout Sums sums) {
  const uvec4 tokens[] = {transposed(uvec4(left.at[0][0], left.at[0][1], left.at[0][2], left.at[0][3]))};
  right = moved(right, 64 * (lane() % 8));
  UNROLLED(piece, 4) {
    Pair part[4];
    UNROLLED(pair, 4) part[pair] = sums.at[0][4 * piece + pair];
    multiply_halves(uvec4[](piece_of(right, piece)), tokens, part);
    UNROLLED(pair, 4) sums.at[0][4 * piece + pair] = part[pair];
  }
}
#endif

// A square's products are added up first: one by one, a long sum would round them away.
Sums multiply_add(Halves left, Square right, Sums sums) {
  Sums products = zeros();
  ROLLED(turn, run_pairs / words_at_a_time) {
    add_first_inputs(left, moved(right, 128 * words_at_a_time * turn), products);
    UNROLLED(word, run_pairs - words_at_a_time) left.at[0][word] = left.at[0][word + words_at_a_time];
  }
  EACH_PAIR sums.at[row][pair] += products.at[row][pair];
  return sums;
}

// From each lane's share of its tokens' sums, the whole sums.
PerToken sum_across_runs(Pair shares[rows]) { return PerToken(float[](float(shares[0].x) + float(shares[0].y))); }

// Gives each token of a window the sum of its 2 x 2 square.
void sum_across_squares(inout Pair values[rows]) {
  UNROLLED(side, 2) values[0] += unpackFloat2x16(from_lane(packFloat2x16(values[0]), 1 << side));
}
