// A matrix is squares of 32 inputs by 32 outputs: all those of its first 32 inputs, then those of the next.

shared uint shared_memory[shared_words];

const int square_bytes = 32 * 32 * CODE_BYTES;
const int half_square_bytes = 32 * 32 * 2;

// Weights, or a head's keys or values. `is_shared` is known once functions are inlined.
struct Square {
  bool is_shared;
  Address address;
  uint word;
};

Square square_at(Address address) { return Square(false, address, 0); }
Square shared_square_at(uint word) { return Square(true, Address(0), word); }

Square moved(Square square, uint bytes) {
  return Square(square.is_shared, square.address + bytes, square.word + bytes / 4);
}
Square nth(Square first, uint squares) { return moved(first, squares * square_bytes); }

uvec4 shared_piece(uint word) {
  return uvec4(shared_memory[word], shared_memory[word + 1], shared_memory[word + 2], shared_memory[word + 3]);
}

// A piece is 16 bytes.
uvec4 piece_of(Square square, int piece) {
  return square.is_shared ? shared_piece(square.word + 4 * piece) : load_fixed16(square.address + 16 * piece);
}

void set_word(Square square, int byte, uint value) {
  if (square.is_shared) {
    shared_memory[square.word + byte / 4] = value;
  } else {
    store(square.address + byte, value);
  }
}
