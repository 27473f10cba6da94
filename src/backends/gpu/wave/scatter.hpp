#pragma once

#include "backends/gpu/wave/tiles.hpp"

namespace relume::gpu::wave {

// Writes a head's keys and values as matrices, into any memory. The values are transposed on the way.
RELUME_DEVICE void scatter(KeysAndValues<family>& into, const Codes<head_width>& keys,
                           const Codes<head_width>& values) {
  constexpr int word_codes = 4 / sizeof(Code);
  // How many inputs of a column lie side by side.
  constexpr int piece_words = family == Family::hopper ? 1 : sizeof(Operand) < 16 ? 2 : 4;
  const int first_channel = lane_run() * run_channels;
  RELUME_UNROLLED(int row = 0; row < rows; ++row) {
    const int key = Layout<family>::key_of(token_of(row));
    // Offsets add up bit by bit, so a lane needs one address and constants.
    Code* key_run = into.keys.values + into.keys.offset(first_channel, key);
    RELUME_UNROLLED(int word = 0; word < run_channels / word_codes; word += piece_words) {
      Words<piece_words> piece;
      RELUME_UNROLLED(int index = 0; index < piece_words; ++index)
      piece.at[index] = keys.runs[0][row].at[word + index];
      store(key_run + into.keys.offset(word * word_codes, 0), piece);
    }
    Code* value_run = into.values.values + into.values.offset(key, first_channel);
    RELUME_UNROLLED(int channel = 0; channel < run_channels; ++channel) {
      const std::uint32_t bits =
          values.runs[0][row].at[channel / word_codes] >> (channel % word_codes * 32 / word_codes);
      value_run[into.values.offset(0, channel)].bits = static_cast<decltype(Code::bits)>(bits);
    }
  }
}

}  // namespace relume::gpu::wave
