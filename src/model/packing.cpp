#include "model/packing.hpp"

#include <cstring>

namespace relume {
namespace {

constexpr int tile_columns = 16;

constexpr int bit(int value, int position) { return value >> position & 1; }

// Within a tile, a value's place is a rearrangement of the bits of its row and its column.
struct E4m3Tile {
  static constexpr int rows = 32;
  static constexpr std::size_t value_bytes = 1;
  static constexpr int place(int row, int column) {
    return 64 * (column % 8) + 32 * bit(row, 2) + 16 * bit(row, 1) + 8 * bit(column, 3) + 4 * bit(row, 4) +
           2 * bit(row, 3) + bit(row, 0);
  }
};

struct HalfTile {
  static constexpr int rows = 16;
  static constexpr std::size_t value_bytes = 2;
  static constexpr int place(int row, int column) {
    return 32 * (column % 8) + 16 * bit(row, 2) + 8 * bit(row, 1) + 4 * bit(column, 3) + 2 * bit(row, 3) +
           bit(row, 0);
  }
};

struct BiasTile {
  static constexpr int rows = 16;
  static constexpr std::size_t value_bytes = 2;
  static constexpr int place(int query, int key) {
    return 32 * (query % 8) + 16 * bit(key, 2) + 8 * bit(key, 1) + 4 * bit(key, 3) + 2 * bit(query, 3) +
           bit(key, 0);
  }
};

bool is_vector(const WeightShape& shape) { return shape.rows == 1; }

template <class Action>
auto with_tile(const WeightShape& shape, const Action& action) {
  if (shape.type == ValueType::e4m3) return action(E4m3Tile{});
  return shape.role == Role::bias ? action(BiasTile{}) : action(HalfTile{});
}

// Tiles follow each other row by row, so a group's matrices are simply more rows.
template <class Tile>
std::size_t index_in(int stored_columns, int row, int column) {
  const std::size_t tile =
      static_cast<std::size_t>(row / Tile::rows) * (stored_columns / tile_columns) + column / tile_columns;
  return tile * Tile::rows * tile_columns + Tile::place(row % Tile::rows, column % tile_columns);
}

// Calls copy(plain offset, packed offset, bytes) for every value. A run of columns is unrolled, with
// constant places: that is what makes a model load in a fraction of a second.
template <class Tile, int run, class Copy>
void copy_runs(const WeightShape shape, const Copy copy) {
  const int stored_columns = stored_shape(shape).columns;
  for (int row = 0; row < shape.groups * shape.rows; ++row) {
    for (int first = 0; first < shape.columns; first += run) {
      const std::size_t plain = static_cast<std::size_t>(row) * shape.columns + first;
      const std::size_t packed = index_in<Tile>(stored_columns, row, first);
#pragma GCC unroll 16
      for (int column = 0; column < run; ++column) {
        copy((plain + column) * Tile::value_bytes, (packed + Tile::place(0, column)) * Tile::value_bytes,
             Tile::value_bytes);
      }
    }
  }
}

template <class Copy>
void copy_values(const WeightShape& shape, const Copy& copy) {
  if (is_vector(shape)) return copy(0, 0, shape.bytes());
  if (shape.role == Role::head) return copy_runs<HalfTile, head_channels>(shape, copy);
  with_tile(shape, [&]<class Tile>(Tile) { copy_runs<Tile, tile_columns>(shape, copy); });
}

}  // namespace

WeightShape stored_shape(const WeightShape& shape) {
  WeightShape stored = shape;
  if (shape.role == Role::head) stored.columns = tile_columns;
  return stored;
}

std::size_t packed_index(const WeightShape& shape, int group, int row, int column) {
  if (is_vector(shape)) return column;
  return with_tile(shape, [&]<class Tile>(Tile) {
    return index_in<Tile>(stored_shape(shape).columns, group * shape.rows + row, column);
  });
}

void pack(const WeightShape& shape, Bytes plain, std::span<std::byte> packed) {
  copy_values(shape, [=](std::size_t from, std::size_t to, std::size_t bytes) {
    std::memcpy(packed.data() + to, plain.data() + from, bytes);
  });
}

void unpack(const WeightShape& shape, Bytes packed, std::span<std::byte> plain) {
  copy_values(shape, [=](std::size_t to, std::size_t from, std::size_t bytes) {
    std::memcpy(plain.data() + to, packed.data() + from, bytes);
  });
}

}  // namespace relume
