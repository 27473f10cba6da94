#pragma once

#include "backends/cpu/simd/amx.hpp"
#include "backends/cpu/simd/rows.hpp"
#include "backends/cpu/weights.hpp"

// Matrix products on AMX. Sixteen tokens of sixteen OperandRows are its right operand as they lie, and a row
// of its sums is one vector of a Row. Weights, keys and values are the left operand.
RELUME_SIMD_BEGIN
namespace relume::cpu::RELUME_SIMD_NAMESPACE {

using Amx = RELUME_SIMD_AMX;  // the instructions, or the tests' emulation of them

static_assert(lane_count == amx_side && channels_per_row == 2);
inline constexpr PanelShape panel_shape{.outputs = amx_side, .pairs = amx_side};

// Other code on this thread may want other shapes, and registers in use make each task switch 8 KiB longer.
struct ProductUnit {
  ProductUnit() {
    static constexpr AmxShapes shapes;
    Amx::configure(shapes);
  }
  ProductUnit(const ProductUnit&) = delete;
  ProductUnit& operator=(const ProductUnit&) = delete;
  ~ProductUnit() { Amx::release(); }
};

// A left operand, as squares of 16 outputs by 16 pairs of inputs. Distances are in words.
struct Squares {
  const void* words;
  int to_next_output;
  int to_next_square_of_outputs;
  int to_next_square_of_inputs;

  template <int to>
  HWY_INLINE void load(int output, int pair) const {
    Amx::load<to>(static_cast<const std::uint32_t*>(words) + output / amx_side * to_next_square_of_outputs +
                      pair / amx_side * to_next_square_of_inputs,
                  to_next_output * sizeof(std::uint32_t));
  }
};

// A block is 2x2 squares of sums, in registers 0 to 3, so that each operand that is loaded serves twice.
inline constexpr int block_side = 2 * amx_side;
using BlockSums = float[block_side][block_side];

HWY_INLINE void multiply_block(Squares left, const OperandRow* x, int pairs, Place corner, BlockSums& sums) {
  Amx::zero<0>();
  Amx::zero<1>();
  Amx::zero<2>();
  Amx::zero<3>();
#pragma GCC unroll 1
  for (int pair = 0; pair < pairs; pair += amx_side) {
    left.load<4>(corner.channel, pair);
    Amx::load<6>(x[pair].tokens + corner.token, sizeof *x);
    Amx::add_products<0, 4, 6>();
    Amx::load<7>(x[pair].tokens + corner.token + amx_side, sizeof *x);
    Amx::add_products<1, 4, 7>();
    left.load<5>(corner.channel + amx_side, pair);
    Amx::add_products<2, 5, 6>();
    Amx::add_products<3, 5, 7>();
  }
  Amx::store<0>(&sums[0][0], sizeof *sums);
  Amx::store<1>(&sums[0][amx_side], sizeof *sums);
  Amx::store<2>(&sums[amx_side][0], sizeof *sums);
  Amx::store<3>(&sums[amx_side][amx_side], sizeof *sums);
}

template <class Source, class Sink>
HWY_INLINE void hand_over(const BlockSums& sums, Place corner, Source source, Sink sink) {
#pragma GCC unroll 2
  for (int output = 0; output < block_side; output += 2) {
#pragma GCC unroll 2
    for (int token = 0; token < block_side; token += lane_count) {
      const Place place{corner.channel + output, corner.token + token};
      sink(place, source(place) + load(&sums[output][token]),
           source(next(place)) + load(&sums[output + 1][token]));
    }
  }
}

template <class Source, class Sink>
HWY_INLINE void multiply(Squares left, const OperandRow* x, int inputs, int outputs, Source source,
                         Sink sink) {
  alignas(64) BlockSums sums;
#pragma GCC unroll 1
  for (int output = 0; output < outputs; output += block_side) {
#pragma GCC unroll 1
    for (int token = 0; token < tile_tokens; token += block_side) {
      multiply_block(left, x, rows_for(inputs), {output, token}, sums);
      hand_over(sums, {output, token}, source, sink);
    }
  }
}

// sink(source + x * weights)
template <class Source, class Sink>
[[gnu::noinline, gnu::flatten]] void multiply(Panels weights, const OperandRow* x, Source source, Sink sink) {
  const Squares left{weights.words, amx_side, amx_side * rows_for(weights.inputs), amx_side * amx_side};
  multiply(left, x, weights.inputs, weights.outputs, source, sink);
}

// A left operand has a row for each key, so each square of 16 keys is transposed where it lies. Four perfect
// shuffles of its 256 words do that.
inline void arrange_keys(OperandRow* keys) {
  static_assert(rows_for(head_width) == amx_side);
  const __m512i low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
  const __m512i high = _mm512_add_epi32(low, _mm512_set1_epi32(amx_side / 2));
  for (int token = 0; token < tile_tokens; token += amx_side) {
    __m512 rounds[5][amx_side];
#pragma GCC unroll 16
    for (int row = 0; row < amx_side; ++row) rounds[0][row] = _mm512_load_ps(keys[row].tokens + token);
#pragma GCC unroll 4
    for (int round = 0; round < 4; ++round) {
#pragma GCC unroll 16
      for (int row = 0; row < amx_side; ++row) {
        const __m512* pair = rounds[round] + row / 2;
        rounds[round + 1][row] =
            _mm512_permutex2var_ps(pair[0], row % 2 == 0 ? low : high, pair[amx_side / 2]);
      }
    }
#pragma GCC unroll 16
    for (int row = 0; row < amx_side; ++row) _mm512_store_ps(keys[row].tokens + token, rounds[4][row]);
  }
}

template <class Source, class Sink>
HWY_INLINE void multiply_by_keys(const OperandRow* keys, const OperandRow* queries, Source source,
                                 Sink sink) {
  multiply(Squares{keys, tile_tokens, amx_side, 0}, queries, head_width, tile_tokens, source, sink);
}

template <class Source, class Sink>
HWY_INLINE void multiply_by_values(const void* values, const OperandRow* weights, Source source, Sink sink) {
  constexpr int pairs = rows_for(tile_tokens);
  multiply(Squares{values, pairs, amx_side * pairs, amx_side}, weights, tile_tokens, head_width, source,
           sink);
}

}  // namespace relume::cpu::RELUME_SIMD_NAMESPACE
RELUME_SIMD_END
