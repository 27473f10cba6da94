#pragma once

#include "backends/gpu/kernels/arguments.hpp"
#include "backends/gpu/wave/wave.hpp"

// Between tiles and maps in device memory.
namespace relume::gpu {

using namespace wave;

// Where a lane's cells lie on a grid. Sides and shifts are even, so a cell is all inside or all outside.
struct Tokens {
  int x[cells];
  int y[cells];
  bool present[cells];
};

RELUME_DEVICE bool inside(int x, int y, int width, int height) {
  return static_cast<unsigned>(x) < static_cast<unsigned>(width) &&
         static_cast<unsigned>(y) < static_cast<unsigned>(height);
}

RELUME_DEVICE Tokens tokens_of_window(const Tiling& tiling, int window) {
  const auto window_y =
      static_cast<int>(static_cast<std::uint64_t>(window + 1U) * tiling.window_reciprocal >> 32);
  const int window_x = window - window_y * tiling.windows_across;
  const auto first = static_cast<unsigned>(token_of(0));
  Tokens tokens;
  RELUME_UNROLLED(int cell = 0; cell < cells; ++cell) {
    tokens.x[cell] = window_side * window_x - tiling.shift.x + static_cast<int>(first % window_side);
    tokens.y[cell] =
        window_side * window_y - tiling.shift.y + static_cast<int>(first / window_side) + 2 * cell;
    tokens.present[cell] = inside(tokens.x[cell], tokens.y[cell], tiling.width, tiling.height);
  }
  return tokens;
}

// As if the grid were one row, which spares a division wherever maps have the grid's own width.
RELUME_DEVICE Tokens tokens_in_order(const Tiling& tiling, int tile) {
  Tokens tokens;
  RELUME_UNROLLED(int cell = 0; cell < cells; ++cell) {
    tokens.x[cell] = tile * tile_tokens + token_of(cell * cell_tokens);
    tokens.y[cell] = 0;
    tokens.present[cell] = tokens.x[cell] < tiling.width * tiling.height;
  }
  return tokens;
}

// The first token takes the place of each absent one.
RELUME_DEVICE Tokens all_present(Tokens tokens) {
  RELUME_UNROLLED(int cell = 0; cell < cells; ++cell) {
    if (!tokens.present[cell]) tokens.x[cell] = tokens.y[cell] = 0;
    tokens.present[cell] = true;
  }
  return tokens;
}

template <class Tile>
RELUME_DEVICE Tile zero_if_absent(Tile tile, const Tokens& tokens) {
  for_each_run<Tile::chunks * chunk_channels>([&](int chunk, int row) {
    if (!tokens.present[row / cell_tokens]) tile.runs[chunk][row] = {};
  });
  return tile;
}

RELUME_DEVICE std::uint32_t index_of(const Map& map, int x, int y) {
  return static_cast<std::uint32_t>(y * map.width + x);
}

// The address of a lane's values in each plane of a map. The largest map is under 4 GiB.
class MapAddresses {
 public:
  // `start_cells` promises that each token is the first of a cell of this map, which spares arithmetic.
  RELUME_DEVICE MapAddresses(const Map& map, const Tokens& tokens, bool start_cells)
      : plane_bytes_(index_of(map, 0, map.height) * chunk_channels) {
    RELUME_UNROLLED(int cell = 0; cell < cells; ++cell) {
      const std::uint32_t token = index_of(map, tokens.x[cell], tokens.y[cell]);
      first_[cell] = {map.bytes, offset_in_plane(start_cells ? 1 : cell_tokens, token, lane_run(), 0)};
      present_[cell] = tokens.present[cell];
    }
  }

  // Calls visit(address, chunk, cell) for the cells that are present.
  template <int Count, class Visit>
  RELUME_DEVICE void for_each(int first_channel, Visit visit) const {
    RELUME_UNROLLED(int cell = 0; cell < cells; ++cell) {
      if (!present_[cell]) continue;
      std::uint8_t* plane =
          first_[cell].base +
          static_cast<std::uint64_t>(static_cast<std::uint32_t>(first_channel) / chunk_channels) *
              plane_bytes_;
      RELUME_UNROLLED(int chunk = 0; chunk < Count / chunk_channels; ++chunk, plane += plane_bytes_)
      visit(first_[cell].in(plane), chunk, cell);
    }
  }

 private:
  LaneAddress first_[cells];
  bool present_[cells];
  std::uint32_t plane_bytes_;
};

// A lane's view of a map. Absent tokens read as zeros, and with no additive bias in the network they stay
// zeros up to their keys and values, which is just what a window that overhangs the grid needs.
class MapTile {
 public:
  RELUME_DEVICE MapTile(const Map& map, const Tokens& tokens) : addresses_(map, tokens, true) {}

  template <int Count>
  [[nodiscard]] RELUME_DEVICE Codes<Count> read(int first_channel = 0) const {
    ByteCell bytes[Count / chunk_channels][cells]{};
    addresses_.for_each<Count>(first_channel, [&](const void* address, int chunk, int cell) {
      bytes[chunk][cell] = load<ByteCell>(address);
    });
    Codes<Count> codes;
    for_each_run<Count>([&](int chunk, int row) {
      codes.runs[chunk][row] = from_bytes(run_of_cell(bytes[chunk][row / cell_tokens], row % cell_tokens));
    });
    return codes;
  }

  template <int Count>
  RELUME_DEVICE void write(int first_channel, const Codes<Count>& codes) const {
    addresses_.for_each<Count>(first_channel, [&](void* address, int chunk, int cell) {
      store(address, to_byte_cell(codes.runs[chunk] + cell * cell_tokens));
    });
  }

 private:
  MapAddresses addresses_;
};

// A window's view of the next level's map, where each of its cells lies under a single token.
class CoarseTile {
 public:
  // For a merge, from some channel on.
  RELUME_DEVICE static CoarseTile to_read(const Map& map, const Tokens& tokens, int first_channel = 0) {
    return {{map, halved(tokens), false}, first_channel};
  }

  // For a pool: one token of each 2 x 2 square writes. Squares outside the grid give the surplus tokens.
  RELUME_DEVICE static CoarseTile to_write(const Map& map, const Tokens& tokens) {
    Tokens squares = halved(tokens);
    RELUME_UNROLLED(int cell = 0; cell < cells; ++cell) {
      squares.present[cell] = (token_of(0) & (1 | window_side)) == 0 &&
                              inside(squares.x[cell], squares.y[cell], map.width, map.height);
    }
    return {{map, squares, false}, 0};
  }

  template <int Count>
  [[nodiscard]] RELUME_DEVICE Codes<Count> read(int first_channel = 0) const {
    ByteRun bytes[Count / chunk_channels][cells]{};
    addresses_.for_each<Count>(first_channel_ + first_channel, [&](const void* address, int chunk, int cell) {
      Piece run[pieces];
      RELUME_UNROLLED(int piece = 0; piece < pieces; ++piece)
      run[piece] = static_cast<const Piece*>(address)[piece * cell_tokens];
      bytes[chunk][cell] = bits_as<ByteRun>(run);
    });
    Codes<Count> codes;
    for_each_run<Count>(
        [&](int chunk, int row) { codes.runs[chunk][row] = from_bytes(bytes[chunk][row / cell_tokens]); });
    return codes;
  }

  template <int Count>
  RELUME_DEVICE void write(int first_channel, const Codes<Count>& codes) const {
    addresses_.for_each<Count>(first_channel, [&](void* address, int chunk, int cell) {
      const auto run = bits_as<Pieces>(to_bytes(codes.runs[chunk][cell * cell_tokens]));
      RELUME_UNROLLED(int piece = 0; piece < pieces; ++piece)
      static_cast<Piece*>(address)[piece * cell_tokens] = run.at[piece];
    });
  }

 private:
  // A run lies in one piece, unless its words alternate with another token's.
  using Piece = Words<cell_tokens == 1 ? 4 : 1>;
  static constexpr int pieces = sizeof(ByteRun) / sizeof(Piece);
  struct Pieces {
    Piece at[pieces];
  };

  RELUME_DEVICE CoarseTile(const MapAddresses& addresses, int first_channel)
      : addresses_(addresses), first_channel_(first_channel) {}

  RELUME_DEVICE static Tokens halved(Tokens tokens) {
    RELUME_UNROLLED(int cell = 0; cell < cells; ++cell) {
      tokens.x[cell] >>= 1;
      tokens.y[cell] >>= 1;
    }
    return tokens;
  }

  MapAddresses addresses_;
  int first_channel_;
};

// Calls visit(address, row) for the tokens that are present, in a map of halves.
template <int Channels, class Visit>
RELUME_DEVICE void for_each_pixel(const Map& map, const Tokens& tokens, Visit visit) {
  RELUME_UNROLLED(int cell = 0; cell < cells; ++cell) {
    if (!tokens.present[cell]) continue;
    Half* first = reinterpret_cast<Half*>(map.bytes) +
                  std::uint64_t{Channels} * index_of(map, tokens.x[cell], tokens.y[cell]);
    RELUME_UNROLLED(int token = 0; token < cell_tokens; ++token)
    visit(first + token * Channels, cell * cell_tokens + token);
  }
}

RELUME_DEVICE Halves read_features(const Map& map, const Tokens& tokens) {
  const int first_lane = lane_run() * feature_run;
  Halves features{};
  if (first_lane < feature_lanes) {
    for_each_pixel<feature_lanes>(map, tokens, [&](const Half* pixel, int row) {
      const auto run = load<Words<feature_run / 2>>(pixel + first_lane);
      RELUME_UNROLLED(int word = 0; word < feature_run / 2; ++word)
      features.runs[row].at[word] = run.at[word];
    });
  }
  return features;
}

RELUME_DEVICE void write_head(const Map& map, const Tokens& tokens, const Halves& head) {
  if (lane_run() != 0) return;
  for_each_pixel<head_channels>(map, tokens, [&](Half* pixel, int row) {
    store(pixel, Words<2>{{head.runs[row].at[0], head.runs[row].at[1]}});
  });
}

// The mean of each 2 x 2 square of a window, in all four of its tokens; zero outside the grid.
template <int Channels>
RELUME_DEVICE Codes<Channels> pool(const Sums<Channels>& raw, const Tokens& tokens) {
  return zero_if_absent(to_e4m3(mean_of_squares(raw)), tokens);
}

}  // namespace relume::gpu
