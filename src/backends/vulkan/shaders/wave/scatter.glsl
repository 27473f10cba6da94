// Writes a head's keys or values as a matrix of two squares, one for each 32 tokens. Only whole words are
// written, since shared memory has one type. Offsets add up bit by bit, so a lane needs one address and constants.

const int word_codes = 4 / CODE_BYTES;

// Each word holds neighbouring channels of a token, as in the registers.
void scatter_channels(Square into, Codes codes) {
  const uint token = token_of(0);
  into = moved(nth(into, token / 32), CODE_BYTES * code_offset(lane_run() * run_channels, token % 32));
  UNROLLED(row, rows)
    UNROLLED(word, run_code_words) {
      const uint later = 16 * (row / cell_tokens) + row % cell_tokens;
      set_word(into, CODE_BYTES * int(code_offset(word * word_codes, later)), codes.at[row][word]);
    }
}

// The same as swap_halves, for each pair of bytes.
uint swap_bytes(uint own, uint other, bool is_first) {
  return is_first ? (own & 0x00FF00FF) | (other << 8 & 0xFF00FF00u) : (other >> 8 & 0x00FF00FF) | (own & 0xFF00FF00u);
}

// Each word holds neighbouring tokens of a channel. A token's thread gets the channel at its own place in the word.
void scatter_tokens(Square into, Codes codes) {
  const uint token = token_of(0), place = token % word_codes;
  into = moved(nth(into, token / 32), CODE_BYTES * code_offset(token % 32 - place, lane_run() * run_channels + place));
  UNROLLED(row, rows)
    UNROLLED(word, run_code_words) {
      uint bits = codes.at[row][word];
      if (cell_tokens == 2) {
        bits = swap_halves(bits, codes.at[row ^ cell_tokens - 1][word], row % 2 == 0);
      } else {
        if (CODE_BYTES == 1) bits = swap_bytes(bits, from_lane(bits, 1), place % 2 == 0);
        bits = swap_halves(bits, from_lane(bits, word_codes / 2), place < word_codes / 2);
      }
      set_word(into, CODE_BYTES * int(code_offset(16 * (row / cell_tokens), word * word_codes + row % cell_tokens)),
               bits);
    }
}

// Keys have channels as inputs and tokens as outputs, and values the other way round.
void scatter(Square into, Codes codes, bool channels_are_inputs) {
  if (channels_are_inputs == words_hold_inputs) {
    scatter_channels(into, codes);
  } else {
    scatter_tokens(into, codes);
  }
}
void scatter_keys(Square into, Codes keys) { scatter(into, keys, true); }
void scatter_values(Square into, Codes values) { scatter(into, values, false); }
