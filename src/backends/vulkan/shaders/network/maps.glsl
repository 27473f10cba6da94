// Between tiles and maps in device memory.

struct Map {
  Address bytes;  // 0 for a map that the launch does not have
  ivec2 size;
};

// NetworkArguments of gpu/kernels/arguments.hpp, without the prefetch.
layout(push_constant, scalar) uniform Arguments {
  Address streams;
  uint stream_bytes;
  uint tiles;
  ivec2 grid;
  uint windows_across;
  uint window_reciprocal;
  ivec2 shift;
  Map input_map, skip_map, output_map, pooled_map;
  Address skip_gains;
  uint inputs;
  uint activates;
  Address keys_and_values;
};

// One that the compiler does not know to be zero.
uint hidden_zero() { return stream_bytes % 2; }

// Where a lane's cells lie on a grid. Sides and shifts are even, so a cell is all inside or all outside.
struct Tokens {
  ivec2 at[cells];
  bool present[cells];
};

bool inside(ivec2 at, ivec2 size) { return all(lessThan(uvec2(at), uvec2(size))); }

Tokens tokens_of_window(uint window) {
  uint down, unused;
  umulExtended(window + 1, window_reciprocal, down, unused);
  const uint first = token_of(0);
  const ivec2 corner = 8 * ivec2(window - down * windows_across, down) - shift;
  Tokens tokens;
  UNROLLED(cell, cells) {
    tokens.at[cell] = corner + ivec2(first % 8, first / 8 + 2 * cell);
    tokens.present[cell] = inside(tokens.at[cell], grid);
  }
  return tokens;
}

// As if the grid were one row, which spares a division wherever maps have the grid's own width.
Tokens tokens_in_order(uint tile) {
  Tokens tokens;
  UNROLLED(cell, cells) {
    tokens.at[cell] = ivec2(64 * tile + token_of(cell * cell_tokens), 0);
    tokens.present[cell] = tokens.at[cell].x < grid.x * grid.y;
  }
  return tokens;
}

uint index_of(Map map, ivec2 at) { return at.y * map.size.x + at.x; }

// A lane's view of a map, which has a plane for each chunk. Absent tokens read as zeros.
struct MapTile {
  Address first[cells];
  bool present[cells];
  uint plane_bytes;
};

MapTile tile_of(Map map, Tokens tokens) {
  MapTile tile;
  UNROLLED(cell, cells) {
    const uint token = index_of(map, tokens.at[cell]);
    tile.first[cell] =
        map.bytes + (token / cell_tokens * cell_tokens * 32 + 16 * lane_run() + 4 * (token % cell_tokens));
  }
  tile.present = tokens.present;
  tile.plane_bytes = 32 * map.size.x * map.size.y;
  return tile;
}

Address address_in(MapTile tile, int cell, uint chunk) { return tile.first[cell] + Address(chunk) * tile.plane_bytes; }

// The tokens of a cell alternate word by word.
const int cell_pieces = cell_tokens * run_byte_words / 4;
#define CELL_WORD(bytes, cell, index) bytes.at[cell * cell_tokens + (index) % cell_tokens][(index) / cell_tokens]

Bytes read_bytes(MapTile tile, uint chunk) {
  Bytes bytes;
  UNROLLED(cell, cells)
    UNROLLED(piece, cell_pieces) {
      const uvec4 words = tile.present[cell] ? load_fixed16(address_in(tile, cell, chunk) + 16 * piece) : uvec4(0);
      UNROLLED(word, 4) CELL_WORD(bytes, cell, 4 * piece + word) = words[word];
    }
  return bytes;
}

Codes read(MapTile tile, uint chunk) { return from_bytes(read_bytes(tile, chunk)); }

void write(MapTile tile, uint chunk, Codes codes) {
  const Bytes bytes = to_bytes(codes);
  UNROLLED(cell, cells)
    UNROLLED(piece, cell_pieces) {
      uvec4 words;
      UNROLLED(word, 4) words[word] = CELL_WORD(bytes, cell, 4 * piece + word);
      if (tile.present[cell]) store(address_in(tile, cell, chunk) + 16 * piece, words);
    }
}

// A window's view of the next level's map, where each of its cells lies under a single token.
MapTile merged_tile(Tokens tokens) {
  UNROLLED(cell, cells) tokens.at[cell] >>= 1;
  return tile_of(input_map, tokens);
}

// One token of each 2 x 2 square writes. Squares outside the grid give the surplus tokens.
MapTile pooled_tile(Tokens tokens) {
  UNROLLED(cell, cells) {
    tokens.at[cell] >>= 1;
    tokens.present[cell] = (token_of(0) & (1 | 8)) == 0 && inside(tokens.at[cell], pooled_map.size);
  }
  return tile_of(pooled_map, tokens);
}

Codes read_coarse(MapTile tile, uint chunk) {
  if (cell_tokens == 1) return read(tile, chunk);
  Bytes bytes;
  UNROLLED(cell, cells)
    UNROLLED(word, run_byte_words) {
      const uint bits = tile.present[cell] ? load_fixed4(address_in(tile, cell, chunk) + 4 * cell_tokens * word) : 0;
      UNROLLED(token, cell_tokens) bytes.at[cell * cell_tokens + token][word] = bits;
    }
  return from_bytes(bytes);
}

void write_coarse(MapTile tile, uint chunk, Codes codes) {
  if (cell_tokens == 1) {
    write(tile, chunk, codes);
    return;
  }
  const Bytes bytes = to_bytes(codes);
  UNROLLED(cell, cells)
    UNROLLED(word, run_byte_words) {
      if (tile.present[cell])
        store(address_in(tile, cell, chunk) + 4 * cell_tokens * word, bytes.at[cell * cell_tokens][word]);
    }
}

// The mean of each 2 x 2 square of a window, in all four of its tokens; zero outside the grid.
Codes pool(Sums raw, Tokens tokens) {
  Codes means = to_e4m3(mean_of_squares(raw));
  UNROLLED(row, rows)
    UNROLLED(word, run_code_words) {
      if (!tokens.present[row / cell_tokens]) means.at[row][word] = 0;
    }
  return means;
}

// The features and the head are halves, [y][x][channel].
Address pixel_of(Map map, Tokens tokens, int row, int pixel_bytes) {
  return map.bytes + Address(index_of(map, tokens.at[row / cell_tokens])) * pixel_bytes +
         row % cell_tokens * pixel_bytes;
}

// The features fill the first half of a chunk.
Halves read_features(Tokens tokens) {
  Halves features;
  UNROLLED(row, rows)
    UNROLLED(piece, run_pairs / 4) {
      const uint first = lane_run() * run_channels + 8 * piece;
      const bool is_there = tokens.present[row / cell_tokens] && first < 16;
      const uvec4 words = is_there ? load_fixed16(pixel_of(input_map, tokens, row, 32) + 2 * first) : uvec4(0);
      UNROLLED(word, 4) features.at[row][4 * piece + word] = words[word];
    }
  return features;
}

void write_head(Tokens tokens, Halves head) {
  UNROLLED(row, rows) {
    if (lane_run() == 0 && tokens.present[row / cell_tokens])
      store(pixel_of(output_map, tokens, row, 8), uvec2(head.at[row][0], head.at[row][1]));
  }
}
