// A tile's channels in shared memory. Every team spreads tokens over its threads in the same way, so a thread
// reads just what its counterparts wrote: there is no layout to convert and no bank conflict.

// Ready operands are cheapest to read, but two buffers of 256 halves a token would not fit in 32 KiB. On NVIDIA a
// team has a single chunk, which can wait in registers, so one buffer will do.
const bool has_one_buffer = TOKEN_LANES == 4;
const bool exchanges_bytes = channels == (has_one_buffer ? 0 : 256) || CODE_BYTES == 1;
const int exchanged_run_words = exchanges_bytes ? run_byte_words : run_code_words;
const int exchanged_chunk_words = TEAM_THREADS * rows * exchanged_run_words;

uint exchange_place(uint first_word, uint chunk, int row, int word) {
  const int index = row * exchanged_run_words + word;
  return first_word + chunk * exchanged_chunk_words + 4 * team_thread() + (index / 4 * 4 * TEAM_THREADS + index % 4);
}

void hand_over(uint first_word, uint chunk, Codes codes) {
  const Bytes bytes = to_bytes(codes);
  UNROLLED(row, rows)
    UNROLLED(word, exchanged_run_words) {
      shared_memory[exchange_place(first_word, chunk, row, word)] =
          exchanges_bytes ? bytes.at[row][word] : codes.at[row][word];
    }
}

Codes take_over(uint first_word, uint chunk) {
  if (exchanges_bytes) {
    Bytes bytes;
    UNROLLED(row, rows)
      UNROLLED(word, run_byte_words) {
        bytes.at[row][word] = shared_memory[exchange_place(first_word, chunk, row, word)];
      }
    return from_bytes(bytes);
  }
  Codes codes;
  UNROLLED(row, rows)
    UNROLLED(word, run_code_words) {
      codes.at[row][word] = shared_memory[exchange_place(first_word, chunk, row, word)];
    }
  return codes;
}
