#pragma once

#include "backends/gpu/kernels/arguments.hpp"
#include "backends/gpu/wave/wave.hpp"

// Between tiles and maps in device memory.
namespace relume::gpu {

using namespace wave;

// Where a lane's tokens lie on a grid.
struct Tokens {
  int x[rows];
  int y[rows];
  bool present[rows];
};

RELUME_DEVICE bool inside(int x, int y, int width, int height) {
  return static_cast<unsigned>(x) < static_cast<unsigned>(width) &&
         static_cast<unsigned>(y) < static_cast<unsigned>(height);
}

RELUME_DEVICE Tokens tokens_of_window(const Tiling& tiling, int window) {
  const auto window_y =
      static_cast<int>(static_cast<std::uint64_t>(window + 1U) * tiling.window_reciprocal >> 32);
  const int window_x = window - window_y * tiling.windows_across;
  Tokens tokens;
  RELUME_UNROLLED(int row = 0; row < rows; ++row) {
    tokens.x[row] = window_side * window_x - tiling.shift.x + lane_token() % window_side;
    tokens.y[row] = window_side * window_y - tiling.shift.y + token_of(0) / window_side +
                    row * (row_tokens / window_side);
    tokens.present[row] = inside(tokens.x[row], tokens.y[row], tiling.width, tiling.height);
  }
  return tokens;
}

RELUME_DEVICE Tokens tokens_in_order(const Tiling& tiling, int tile) {
  Tokens tokens;
  RELUME_UNROLLED(int row = 0; row < rows; ++row) {
    const unsigned token = tile * tile_tokens + token_of(row);
    tokens.x[row] = static_cast<int>(token % tiling.width);
    tokens.y[row] = static_cast<int>(token / tiling.width);
    tokens.present[row] = tokens.y[row] < tiling.height;
  }
  return tokens;
}

// The tokens of the next level that these lie under.
RELUME_DEVICE Tokens coarser(Tokens tokens) {
  RELUME_UNROLLED(int row = 0; row < rows; ++row) {
    tokens.x[row] >>= 1;
    tokens.y[row] >>= 1;
  }
  return tokens;
}

// A lane's view of a map. Absent tokens read as zeros, and with no additive bias in the network they stay
// zeros up to their keys and values, which is just what a window that overhangs the grid needs.
class MapTile {
 public:
  RELUME_DEVICE MapTile(const Map& map, const Tokens& tokens)
      : bytes_(map.bytes), plane_bytes_(static_cast<std::uint32_t>(map.width * map.height) * chunk_channels) {
    RELUME_UNROLLED(int row = 0; row < rows; ++row) {
      offsets_[row] = static_cast<std::uint32_t>(tokens.y[row] * map.width + tokens.x[row]) * chunk_channels +
                      lane_run() * run_channels;
      present_[row] = tokens.present[row];
    }
  }

  // The same tokens, from a later channel on.
  [[nodiscard]] RELUME_DEVICE MapTile from_channel(int channel) const {
    MapTile later = *this;
    later.bytes_ += static_cast<std::uint32_t>(channel) / chunk_channels * plane_bytes_;
    return later;
  }

  template <int Count>
  [[nodiscard]] RELUME_DEVICE Codes<Count> read(int first_channel = 0) const {
    Codes<Count> codes;
    for_each_run<Count>([&](int chunk, int row) {
      codes.runs[chunk][row] =
          from_bytes(present_[row] ? load<ByteRun>(address(first_channel, chunk, row)) : ByteRun{});
    });
    return codes;
  }

  template <int Count>
  RELUME_DEVICE void write(int first_channel, const Codes<Count>& codes) const {
    for_each_run<Count>([&](int chunk, int row) {
      if (present_[row]) store(address(first_channel, chunk, row), to_bytes(codes.runs[chunk][row]));
    });
  }

 private:
  // The largest map is under 4 GiB.
  [[nodiscard]] RELUME_DEVICE std::uint8_t* address(int first_channel, int chunk, int row) const {
    return bytes_ + ((static_cast<std::uint32_t>(first_channel) / chunk_channels + chunk) * plane_bytes_ +
                     offsets_[row]);
  }

  std::uint8_t* bytes_;
  std::uint32_t plane_bytes_;
  std::uint32_t offsets_[rows];
  bool present_[rows];
};

RELUME_DEVICE std::uint64_t index_of(const Map& map, const Tokens& tokens, int row) {
  return static_cast<std::uint32_t>(tokens.y[row] * map.width + tokens.x[row]);
}

// The features fill the first half of a chunk.
RELUME_DEVICE Halves read_features(const Map& map, const Tokens& tokens) {
  const int first_lane = lane_run() * run_channels;
  Halves features{};
  RELUME_UNROLLED(int row = 0; row < rows; ++row) {
    if (!tokens.present[row] || first_lane >= feature_lanes) continue;
    features.runs[row] =
        load<HalfRun>(map.bytes + (index_of(map, tokens, row) * feature_lanes + first_lane) * sizeof(Half));
  }
  return features;
}

RELUME_DEVICE void write_head(const Map& map, const Tokens& tokens, const Halves& head) {
  RELUME_UNROLLED(int row = 0; row < rows; ++row) {
    if (!tokens.present[row] || lane_run() != 0) continue;
    store(map.bytes + index_of(map, tokens, row) * head_channels * sizeof(Half),
          Words<2>{{head.runs[row].at[0], head.runs[row].at[1]}});
  }
}

// The mean of each 2 x 2 square of a window, in all four of its tokens; zero outside the grid.
template <int Channels>
RELUME_DEVICE Codes<Channels> pool(const Sums<Channels>& raw, const Tokens& tokens) {
  Codes<Channels> means = to_e4m3(mean_of_squares(raw));
  for_each_run<Channels>([&](int chunk, int row) {
    if (!tokens.present[row]) means.runs[chunk][row] = {};
  });
  return means;
}

// The next level's map, written by one token of each square. Squares outside this level's grid give its
// surplus tokens.
RELUME_DEVICE MapTile pooled_tile(const Map& map, const Tokens& tokens) {
  Tokens squares = coarser(tokens);
  RELUME_UNROLLED(int row = 0; row < rows; ++row) {
    const bool first_of_square = (token_of(row) & (1 | window_side)) == 0;
    squares.present[row] = first_of_square && inside(squares.x[row], squares.y[row], map.width, map.height);
  }
  return {map, squares};
}

}  // namespace relume::gpu
