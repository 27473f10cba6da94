#pragma once

#include "backends/gpu/wave/team.hpp"
#include "numerics/nonlinear.hpp"

// Operations on tiles, other than products.
//
// Rounding to E4M3 must turn NaN into zero. No chip's conversion does, and a test at each one would cost a
// fifth of a narrow block. So NaN is kept from arising instead: gains are packed finite and nonzero, factors
// and activations are guarded, and the two places that remain, the lift and the pool, call without_nan.
namespace relume::gpu::wave {

template <int Channels, class Function>
RELUME_DEVICE Sums<Channels> transform(Sums<Channels> sums, Function function) {
  for_each_run<Channels>([&](int chunk, int row) {
    RELUME_UNROLLED(Pair & pair : sums.runs[chunk][row].pairs) pair = function(pair, row);
  });
  return sums;
}

template <Overflow overflow = Overflow::either, int Channels>
RELUME_DEVICE Codes<Channels> to_e4m3(const Sums<Channels>& sums) {
  Codes<Channels> codes;
  for_each_run<Channels>(
      [&](int chunk, int row) { codes.runs[chunk][row] = encode<overflow>(sums.runs[chunk][row]); });
  return codes;
}

// For values that cannot reach 448.
template <int Channels>
RELUME_DEVICE Codes<Channels> small_to_e4m3(const Sums<Channels>& sums) {
  return to_e4m3<Overflow::none>(sums);
}

template <int Channels>
RELUME_DEVICE Sums<Channels> to_sums(const Codes<Channels>& codes) {
  Sums<Channels> sums;
  for_each_run<Channels>([&](int chunk, int row) { sums.runs[chunk][row] = decode(codes.runs[chunk][row]); });
  return sums;
}

RELUME_DEVICE Halves to_halves(const Sums<chunk_channels>& sums) {
  Halves halves;
  RELUME_UNROLLED(int row = 0; row < rows; ++row) {
    RELUME_UNROLLED(int pair = 0; pair < run_pairs; ++pair)
    halves.runs[row].at[pair] = to_half_pair(sums.runs[0][row].pairs[pair]).bits;
  }
  return halves;
}

template <int Channels>
RELUME_DEVICE Sums<chunk_channels> chunk_of(const Sums<Channels>& sums, int chunk) {
  Sums<chunk_channels> part;
  RELUME_UNROLLED(int row = 0; row < rows; ++row) part.runs[0][row] = sums.runs[chunk][row];
  return part;
}

template <int Channels>
RELUME_DEVICE Sums<Channels> without_nan(const Sums<Channels>& sums) {
  return transform(sums, [](Pair value, int) { return without_nan(value); });
}

// Unguarded, a sum that has overflowed downwards would give NaN.
enum class Guard { none, against_overflow };

template <Guard guard = Guard::against_overflow, int Channels>
RELUME_DEVICE Sums<Channels> activate(const Sums<Channels>& sums) {
  if constexpr (guard == Guard::none) {
    return transform(sums, [](auto value, int) { return activation(value); });
  } else {
    return transform(sums, [](Pair value, int) { return activation_of(value); });
  }
}

template <class Form, int Channels>
RELUME_DEVICE Sums<Channels> exponentials(const Sums<Channels>& scores) {
  return transform(scores, [](Pair score, int) { return exponential_of<Form>(score); });
}

// Calls function(value, gain, chunk, row, pair) for each pair of a tile.
template <int Channels, class Function>
RELUME_DEVICE Sums<Channels> with_gains(Sums<Channels> sums, const Gains<family, Channels>& gains,
                                        Function function) {
  for_each_run<Channels>([&](int chunk, int row) {
    const Run factors = load<Run>(gains.values + chunk * chunk_channels + lane_run() * run_channels);
    RELUME_UNROLLED(int pair = 0; pair < run_pairs; ++pair) {
      Pair& value = sums.runs[chunk][row].pairs[pair];
      value = function(value, factors.pairs[pair], chunk, row, pair);
    }
  });
  return sums;
}

template <int Channels>
RELUME_DEVICE Sums<Channels> scale(const Sums<Channels>& sums, const Gains<family, Channels>& gains) {
  return with_gains(sums, gains, [](Pair value, Pair gain, int, int, int) { return value * gain; });
}

template <int Channels>
RELUME_DEVICE Sums<Channels> scale(const Codes<Channels>& codes, const Gains<family, Channels>& gains) {
  return scale(to_sums(codes), gains);
}

template <int Channels>
RELUME_DEVICE Sums<Channels> scale_add(const Codes<Channels>& codes, const Gains<family, Channels>& gains,
                                       const Sums<Channels>& addend) {
  return with_gains(to_sums(codes), gains, [&](Pair value, Pair gain, int chunk, int row, int pair) {
    return fused_multiply_add(value, gain, addend.runs[chunk][row].pairs[pair]);
  });
}

RELUME_DEVICE Sums<tile_tokens> to_sums(const Bias<family>& bias) {
  constexpr int piece_pairs = Bias<family>::piece / 2;
  struct alignas(16) __attribute__((may_alias)) Piece {
    Pair pairs[piece_pairs];
  };
  const Real* own = bias.values + team_thread() / wave_lanes * rows * row_tokens * chunk_channels +
                    lane() * Bias<family>::piece;
  Sums<tile_tokens> sums;
  for_each_run<tile_tokens>([&](int chunk, int row) {
    if (row % cell_tokens != 0) return;
    RELUME_UNROLLED(int first = 0; first < cell_tokens * run_pairs; first += piece_pairs) {
      const auto piece =
          load<Piece>(own + bias.offset(row * row_tokens, chunk * chunk_channels + 2 * first / cell_tokens));
      RELUME_UNROLLED(int index = first; index < first + piece_pairs; ++index) {
        sums.runs[chunk][row + index % cell_tokens].pairs[index / cell_tokens] = piece.pairs[index - first];
      }
    }
  });
  return sums;
}

// One number for each of a lane's tokens.
struct PerToken {
  float of[rows];
};

template <bool Squared, int Channels>
RELUME_DEVICE PerToken sum_channels(const Sums<Channels>& sums) {
  Pair shares[rows];
  for_each_run<Channels>([&](int chunk, int row) {
    RELUME_UNROLLED(int pair = 0; pair < run_pairs; ++pair) {
      const Pair value = sums.runs[chunk][row].pairs[pair];
      if (chunk == 0 && pair == 0) {
        shares[row] = Squared ? value * value : value;
      } else {
        shares[row] = Squared ? fused_multiply_add(value, value, shares[row]) : shares[row] + value;
      }
    }
  });
  PerToken totals;
  sum_across_runs(shares, totals.of);
  return totals;
}

template <int Channels>
RELUME_DEVICE PerToken token_sums(const Sums<Channels>& sums) {
  return sum_channels<false>(sums);
}

// The divisors must be positive and finite.
template <int Channels>
RELUME_DEVICE Sums<Channels> divide(const Sums<Channels>& sums, const PerToken& divisors) {
  return transform(sums,
                   [&](Pair value, int row) { return value * to_factors(reciprocal(divisors.of[row])); });
}

// Scales each token's vector to a length. A vector of zeros stays zeros.
template <int Channels>
RELUME_DEVICE Sums<Channels> with_length(const Sums<Channels>& sums, float length) {
  const PerToken squares = sum_channels<true>(sums);
  return transform(sums,
                   [&](Pair value, int row) { return value * factors_for_length(length, squares.of[row]); });
}

// Gives all four tokens of each 2 x 2 square of a window their mean.
template <int Channels>
RELUME_DEVICE Sums<Channels> mean_of_squares(Sums<Channels> sums) {
  RELUME_UNROLLED(auto& runs : sums.runs) {
    RELUME_UNROLLED(int pair = 0; pair < run_pairs; ++pair) {
      Pair column[rows];
      RELUME_UNROLLED(int row = 0; row < rows; ++row) column[row] = runs[row].pairs[pair];
      sum_across_squares(column);
      RELUME_UNROLLED(int row = 0; row < rows; ++row) runs[row].pairs[pair] = column[row] * Pair(0.25F);
    }
  }
  // Binary32 sums cannot have overflowed.
  return sizeof(Real) == sizeof(float) ? sums : without_nan(sums);
}

}  // namespace relume::gpu::wave
