// Operations on tiles, other than products. gpu/wave/elementwise.hpp says how NaN is kept from arising.

Codes to_e4m3(Sums sums) { return encode(sums, true, true); }
Codes small_to_e4m3(Sums sums) { return encode(sums, false, false); }  // for values that cannot reach 448

Halves to_halves(Sums sums) {
  Halves halves;
  EACH_PAIR halves.at[row][pair] = packFloat2x16(f16vec2(sums.at[row][pair]));
  return halves;
}

// And without infinities. Halves can be bounded in pairs, but must be tested one by one.
Sums without_nan(Sums sums) {
  const Pair zero = Pair(0), largest = Pair(largest_half);
  EACH_PAIR {
    const Pair value = sums.at[row][pair];
    sums.at[row][pair] = REAL_BYTES == 2 ? limit(value, zero, largest) + at_least(at_most(value, zero), -largest)
                                         : limit(mix(value, zero, isnan(value)), -largest, largest);
  }
  return sums;
}

// The functions of numerics/nonlinear.hpp.
Sums activate(Sums sums) {
  EACH_PAIR {
    // Half sums can overflow, and the activation of minus infinity is NaN. From -4 down it is zero anyway.
    const Pair x = REAL_BYTES == 2 ? at_least(sums.at[row][pair], Pair(-4)) : sums.at[row][pair];
    const Pair clamped = REAL_BYTES == 2 ? min(x, Pair(4)) : clamp(x, Pair(-4), Pair(4));
    const Pair slope = fma(abs(clamped), Pair(-229.0 / 4096), Pair(229.0 / 512));
    sums.at[row][pair] = x * fma(clamped, slope, Pair(229.0 / 256));
  }
  return sums;
}

Codes activated_to_e4m3(Sums sums) { return encode(activate(sums), true, false); }

struct Exponential {
  float slope, offset, lowest, highest;
  int shift;
};
const Exponential window_form = {23.0 / 512, 333.0 / 256, 1 + 32.0 / 1024, 1 + 583.0 / 1024, 5};
const Exponential global_form = {1467.0 / 16384, 875.0 / 512, 1 + 450.0 / 1024, 1 + 1001.0 / 1024, 4};
const float global_exponential_of_zero = 43.0 / 512;

const uint two_ones = 0x3C003C00u;

Sums exponentials(Sums scores, Exponential form) {
  // Beside 8192, a float's last place is that of a half beside 1, so the multiply-add rounds as it should.
  // The shift turns the rest into the difference between the two formats' exponents.
  const float moved = REAL_BYTES == 2 ? 0 : 8192 - 1 + (127.0 - 15) / (1 << form.shift);
  EACH_PAIR {
    const Pair line = clamp(fma(scores.at[row][pair], Pair(form.slope), Pair(form.offset + moved)),
                            Pair(form.lowest + moved), Pair(form.highest + moved));
#if REAL_BYTES == 2
    scores.at[row][pair] = unpackFloat2x16((packFloat2x16(line) << form.shift) - (two_ones << form.shift));
#else
    scores.at[row][pair] = uintBitsToFloat(floatBitsToUint(line) << 13 + form.shift);
#endif
  }
  return scores;
}

const int piece_pairs = 8 / REAL_BYTES;

Pair pair_in(uvec4 piece, int pair) {
#if REAL_BYTES == 2
  return unpackFloat2x16(piece[pair]);
#else
  return uintBitsToFloat(uvec2(piece[2 * pair], piece[2 * pair + 1]));
#endif
}

const int gain_bytes = 32 * REAL_BYTES;  // of a chunk

// The same for all tokens.
Sums load_gains(Address gains) {
  gains += lane_run() * run_channels * REAL_BYTES;
  Sums factors;
  UNROLLED(piece, run_pairs / piece_pairs) {
    const uvec4 values = load_fixed16(gains + 16 * piece);
    UNROLLED(row, rows)
      UNROLLED(pair, piece_pairs) factors.at[row][piece * piece_pairs + pair] = pair_in(values, pair);
  }
  return factors;
}

Sums scale(Sums sums, Address gains) {
  const Sums factors = load_gains(gains);
  EACH_PAIR sums.at[row][pair] *= factors.at[row][pair];
  return sums;
}

Sums scale(Codes codes, Address gains) { return scale(to_sums(codes), gains); }

Sums add_scaled(Sums sums, Sums others, Address gains) {
  const Sums factors = load_gains(gains);
  EACH_PAIR sums.at[row][pair] = fma(others.at[row][pair], factors.at[row][pair], sums.at[row][pair]);
  return sums;
}

Sums add(Sums sums, Sums others) {
  EACH_PAIR sums.at[row][pair] += others.at[row][pair];
  return sums;
}

const int bias_bytes = 64 * 64 * REAL_BYTES;

// The start of the scores for one chunk of keys.
Sums load_bias(Address bias, int chunk) {
  const int cell_bytes = 16 * 32 * REAL_BYTES;
  bias += team_thread() / cell_lanes * cells * cell_bytes + 16 * lane();
  Sums sums;
  UNROLLED(cell, cells)
    UNROLLED(piece, cell_tokens * run_pairs / piece_pairs) {
      const uvec4 values = load_fixed16(bias + (chunk * bias_bytes / 2 + cell * cell_bytes + 16 * cell_lanes * piece));
      UNROLLED(pair, piece_pairs) {
        const int index = piece * piece_pairs + pair;
        sums.at[cell * cell_tokens + index % cell_tokens][index / cell_tokens] = pair_in(values, pair);
      }
    }
  return sums;
}

PerToken sum_channels(Sums sums, bool squared) {
  Pair shares[rows];
  EACH_PAIR {
    const Pair value = sums.at[row][pair];
    if (pair == 0) {
      shares[row] = squared ? value * value : value;
    } else {
      shares[row] = squared ? fma(value, value, shares[row]) : shares[row] + value;
    }
  }
  return sum_across_runs(shares);
}

PerToken token_sums(Sums first, Sums second) { return sum_channels(add(first, second), false); }

// The divisors must be positive and finite.
Sums divide(Sums sums, PerToken divisors) {
  EACH_PAIR sums.at[row][pair] *= Real(1 / divisors.of[row]);
  return sums;
}

// Scales each token's vector to a length. A vector of zeros stays zeros.
Sums with_length(Sums sums, float length) {
  const PerToken squares = sum_channels(sums, true);
  EACH_PAIR {
    float factor = length * inversesqrt(squares.of[row] + 1e-30);
    // Neither zero nor infinite, so that it makes no NaN of a half that has overflowed or is zero.
    if (REAL_BYTES == 2) factor = clamp(factor + 1.0 / (1 << 24), -largest_half, largest_half);
    sums.at[row][pair] *= Real(factor);
  }
  return sums;
}

// Gives all four tokens of each 2 x 2 square of a window their mean.
Sums mean_of_squares(Sums sums) {
  UNROLLED(pair, run_pairs) {
    Pair column[rows];
    UNROLLED(row, rows) column[row] = sums.at[row][pair];
    sum_across_squares(column);
    UNROLLED(row, rows) sums.at[row][pair] = column[row] * Real(0.25);
  }
  return REAL_BYTES == 2 ? without_nan(sums) : sums;
}
