#pragma once

#include <cstdint>

#include "backends/gpu/wave/family.hpp"
#include "model/block.hpp"
#include "numerics/e4m3.hpp"
#include "numerics/half.hpp"

// Where values lie in memory for each family. The launcher packs weights by it and the kernels read by it.
//
// Work comes in tiles of 64 tokens, and channels in chunks of 32. In every chunk, a lane holds one run of
// neighbouring channels for each of its tokens. No matrix instruction orders channels that way, but the
// orders below permute the weights' rows and columns until it does. So a result becomes the next product's
// operand by conversion alone, and a lane reads and writes maps in whole runs.
//
// A matrix instruction covers 16 tokens. A lane's part of those, in one chunk, is a cell of 16 values: a run
// of 16 for one token on Radeons, and a run of 8 for each of two neighbouring tokens on NVIDIA's chips.
namespace relume::gpu {

inline constexpr int wave_lanes = 32;
inline constexpr int tile_tokens = window_tokens;
inline constexpr int chunk_channels = 32;

struct NvidiaLayout {
  using Real = Half;  // of sums
  static constexpr int lanes_per_token = 4;
  static constexpr int cell_tokens = 2;

  RELUME_PORTABLE static constexpr int lane_of(int token, int run) { return 4 * (token % 16 / 2) + run; }
  // Of four results of 8 columns, a lane gets two columns each.
  RELUME_PORTABLE static constexpr int column_of(int output) {
    return 8 * (output % 8 / 2) + 2 * (output / 8) + output % 2;
  }
  RELUME_PORTABLE static constexpr int half_offset(int input, int output) {
    return 32 * column_of(output) + input;
  }
  RELUME_PORTABLE static constexpr int code_offset(int input, int output) {
    return half_offset(input, output);
  }
  RELUME_PORTABLE static constexpr int key_of(int token) { return token; }
};

struct AmdLayout {
  using Real = float;
  static constexpr int lanes_per_token = 2;
  static constexpr int cell_tokens = 1;

  RELUME_PORTABLE static constexpr int lane_of(int token, int run) { return 16 * run + token % 16; }
  RELUME_PORTABLE static constexpr int key_of(int token) { return token; }
};

// Code is how a matrix stores an E4M3 value. A team is the waves that share a tile's tokens. The offsets
// are those of a weight within its 32 x 32 square. key_of gives a token's place among a head's keys.
template <Family>
struct Layout;

template <>
struct Layout<Family::ampere> : NvidiaLayout {
  using Code = Half;
  static constexpr int team_waves = 2;
};

template <>
struct Layout<Family::ada> : NvidiaLayout {
  using Code = E4m3;
  static constexpr int team_waves = 2;
};

template <>
struct Layout<Family::hopper> : NvidiaLayout {
  using Code = E4m3;
  static constexpr int team_waves = 4;

  // wgmma's unswizzled form: blocks of 8 columns by 16 bytes.
  RELUME_PORTABLE static constexpr int code_offset(int input, int output) {
    const int column = column_of(output);
    return 256 * (column / 8) + 128 * (input / 4 % 2) + 16 * (column % 8) + 4 * (input / 8) + input % 4;
  }
  // The order in which stmatrix leaves the tokens when it transposes the values.
  RELUME_PORTABLE static constexpr int key_of(int token) {
    return 32 * (token / 32) + 8 * (token / 4 % 4) + 4 * (token / 16 % 2) + token % 4;
  }
};

template <>
struct Layout<Family::rdna3> : AmdLayout {
  using Code = Half;
  static constexpr int team_waves = 4;

  // The halves of a wave get alternate rows of a result. Sixteen lanes read 16 bytes each, side by side.
  RELUME_PORTABLE static constexpr int half_offset(int input, int output) {
    return 512 * (output / 8 % 2) + 128 * (input / 8) + 8 * (2 * (output % 8) + output / 16) + input % 8;
  }
  RELUME_PORTABLE static constexpr int code_offset(int input, int output) {
    return half_offset(input, output);
  }
};

template <>
struct Layout<Family::rdna4> : AmdLayout {
  using Code = E4m3;
  static constexpr int team_waves = 2;

  // The halves of a wave get eight rows of a result each.
  RELUME_PORTABLE static constexpr int half_offset(int input, int output) {
    return 512 * (output / 8 % 2) + 32 * (8 * (output / 16) + output % 8) + input;
  }
  RELUME_PORTABLE static constexpr int code_offset(int input, int output) {
    return half_offset(input, output);
  }
};

template <>
struct Layout<Family::rdna4_halves> : Layout<Family::rdna4> {
  using Code = Half;
};

template <>
struct Layout<Family::nvidia_halves> : Layout<Family::ampere> {
  // Vulkan's instruction has 16 columns, and a lane's share of them is one load.
  RELUME_PORTABLE static constexpr int half_offset(int input, int output) {
    const int column = column_of(output), lane = 4 * (column % 8) + input / 8;
    return 512 * (column / 16) + 256 * (input / 4 % 2) + 8 * lane + 4 * (column / 8 % 2) + input % 4;
  }
  RELUME_PORTABLE static constexpr int code_offset(int input, int output) {
    return half_offset(input, output);
  }
};

template <>
struct Layout<Family::nvidia_plain> : Layout<Family::ampere> {
  // A token's lanes read the same eight inputs side by side, each for one of its own outputs.
  RELUME_PORTABLE static constexpr int half_offset(int input, int output) {
    return 256 * (input / 8) + 32 * (output % 8) + 8 * (output / 8) + input % 8;
  }
  RELUME_PORTABLE static constexpr int code_offset(int input, int output) {
    return half_offset(input, output);
  }
};

// A thread has a token with all of its channels, and a square's rows are inputs.
template <>
struct Layout<Family::plain> {
  using Real = Half;
  using Code = Half;
  static constexpr int lanes_per_token = 1;
  static constexpr int cell_tokens = 1;
  static constexpr int team_waves = 2;

  // Four threads in a row have a 2 x 2 square of a window.
  RELUME_PORTABLE static constexpr int lane_of(int token, int /*run*/) {
    return (token & 1) | (token & 8) >> 2 | (token & 6) << 1;
  }
  RELUME_PORTABLE static constexpr int half_offset(int input, int output) { return 32 * input + output; }
  RELUME_PORTABLE static constexpr int code_offset(int input, int output) {
    return half_offset(input, output);
  }
  RELUME_PORTABLE static constexpr int key_of(int token) { return token; }
};

// In a plane of a map, which holds one chunk of every token. The tokens of a cell alternate word by word,
// which is the order of an operand's registers.
RELUME_PORTABLE constexpr std::uint32_t offset_in_plane(int cell_tokens, std::uint32_t token, int run,
                                                        int word) {
  return token / cell_tokens * cell_tokens * chunk_channels + 16 * run +
         4 * (word * cell_tokens + token % cell_tokens);
}

inline constexpr int square_values = chunk_channels * chunk_channels;

// The right-hand side of a product: weights, or a head's keys or values.
template <Family F, int Inputs, int Outputs>
struct alignas(16) CodeMatrix {
  using Value = typename Layout<F>::Code;
  static constexpr int inputs = Inputs;
  static constexpr int outputs = Outputs;
  Value values[Inputs * Outputs];

  RELUME_PORTABLE static constexpr int square_offset(int input_chunk, int output_chunk) {
    return (input_chunk * (Outputs / chunk_channels) + output_chunk) * square_values;
  }
  RELUME_PORTABLE static constexpr int offset(int input, int output) {
    return square_offset(input / 32, output / 32) + Layout<F>::code_offset(input % 32, output % 32);
  }
  [[nodiscard]] RELUME_PORTABLE const Value* square(int input_chunk, int output_chunk) const {
    return values + square_offset(input_chunk, output_chunk);
  }
};

// The lift or the head, filled up to 32 x 32 with zeros.
template <Family F>
struct alignas(16) HalfMatrix {
  Half values[square_values];
};

// A factor for each channel.
template <Family F, int Channels>
struct alignas(16) Gains {
  typename Layout<F>::Real values[Channels];
};

// A head's bias, [query token][key], in the order of the registers that it is loaded into as the start of the
// scores. The tokens of a cell alternate pair by pair.
template <Family F>
struct alignas(16) Bias {
  using Real = typename Layout<F>::Real;
  static constexpr int run = chunk_channels / Layout<F>::lanes_per_token;
  static constexpr int piece = 16 / sizeof(Real);
  static constexpr int lanes = 16 * Layout<F>::lanes_per_token / Layout<F>::cell_tokens;  // for 16 tokens
  Real values[tile_tokens * tile_tokens];

  RELUME_PORTABLE static constexpr int offset(int token, int key) {
    const int in_lane =
        (key % run / 2 * Layout<F>::cell_tokens + token % Layout<F>::cell_tokens) * 2 + key % 2;
    return (key / 32 * tile_tokens + token / 16 * 16) * chunk_channels +
           (in_lane / piece * lanes + Layout<F>::lane_of(token, key % 32 / run)) * piece + in_lane % piece;
  }
};

template <Family F>
struct KeysAndValues {
  CodeMatrix<F, head_width, tile_tokens> keys;
  CodeMatrix<F, tile_tokens, head_width> values;
};

// Shared memory through which the teams of a tile hand each other their channels.
template <Family F, int Channels>
struct alignas(16) ExchangeBuffer {
  // Ready operands are cheapest to read, but two buffers of 256 halves a token would fill a Radeon's LDS.
  static constexpr int value_bytes = Channels < 256 ? sizeof(typename Layout<F>::Code) : 1;
  std::uint8_t bytes[tile_tokens * Channels * value_bytes];
};

}  // namespace relume::gpu
