// A tile's channels in shared memory. Every team spreads tokens over its threads in the same way, so a thread
// reads just what its counterparts wrote: there is no layout to convert and no bank conflict.

// Ready operands are cheapest to read, but two buffers of 256 halves a token would not fit in 32 KiB. On NVIDIA a
// team has a single chunk, which can wait in registers, so one buffer will do.
const bool has_one_buffer = TOKEN_LANES == 4;
const bool exchanges_bytes = channels == (has_one_buffer ? 0 : 256) || CODE_BYTES == 1;
const int exchanged_run_words = exchanges_bytes ? run_byte_words : run_code_words;
const int exchanged_chunk_words = TEAM_THREADS * rows * exchanged_run_words;

// Words lie in the order of an operand's registers, in pieces of four.
const int exchanged_pieces = rows * exchanged_run_words / 4;
const int exchanged_cell_words = cell_tokens * exchanged_run_words;
#define EXCHANGED_WORD(values, index) CELL_WORD(values, (index) / exchanged_cell_words, (index) % exchanged_cell_words)

#if defined(FAMILY_nvidia_plain)
// Here a lane also reads its tokens' other runs. The pieces of one run fill the banks, and so do eight lanes' own.
uint place_of_run(uint run) { return team_thread() - lane() + 8 * run + (lane() / 4 ^ 2 * run); }
#else
uint place_of_run(uint own_run) { return team_thread(); }
#endif

uint first_exchanged(uint first_word, uint chunk, uint run) {
  return first_word + chunk * exchanged_chunk_words + 4 * place_of_run(run);
}

#define EACH_EXCHANGED(statement) WRITTEN_OUT(piece, exchanged_pieces, WRITTEN_OUT(word, 4, statement))
#define SHARED_WORD(first) shared_memory[(first) + 4 * TEAM_THREADS * piece + word]

void hand_over(uint first_word, uint chunk, Codes codes) {
  const uint first = first_exchanged(first_word, chunk, lane_run());
  const Bytes bytes = to_bytes(codes);
  EACH_EXCHANGED(SHARED_WORD(first) = exchanges_bytes ? EXCHANGED_WORD(bytes, 4 * piece + word)
                                                      : EXCHANGED_WORD(codes, 4 * piece + word));
}

Codes take_over(uint first_word, uint chunk, uint run) {
  const uint first = first_exchanged(first_word, chunk, run);
  if (exchanges_bytes) {
    Bytes bytes;
    EACH_EXCHANGED(EXCHANGED_WORD(bytes, 4 * piece + word) = SHARED_WORD(first));
    return from_bytes(bytes);
  }
  Codes codes;
  EACH_EXCHANGED(EXCHANGED_WORD(codes, 4 * piece + word) = SHARED_WORD(first));
  return codes;
}

Codes take_over(uint first_word, uint chunk) { return take_over(first_word, chunk, lane_run()); }

// A chunk as the left-hand side of products. One that goes a run at a time reads each where it lies.
#if defined(FAMILY_nvidia_plain)
struct Exchanged {
  uint first_word, chunk;
};

Sums multiply_add(Exchanged left, Square right, Sums sums) {
  ADD_RUNS(sums, Halves(take_over(left.first_word, left.chunk, turn).at), right);
  return sums;
}

Exchanged exchanged(uint first_word, uint chunk) { return Exchanged(first_word, chunk); }
#else
#define Exchanged Codes
Codes exchanged(uint first_word, uint chunk) { return take_over(first_word, chunk); }
#endif
