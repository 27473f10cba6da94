#pragma once

#include <array>
#include <cstring>

#include "backends/cpu/simd/rows.hpp"

// Between maps in the arena, which are [token][channel] bytes, and tiles, which are [channel][token].
// Four channels cross as one word, so the transposition costs a quarter of a move for each value.
RELUME_SIMD_BEGIN
namespace relume::cpu::RELUME_SIMD_NAMESPACE {

// Where each token of a tile lies in a map. One that lies nowhere, null, is read as zero and not written.
using Addresses = std::array<std::byte*, tile_tokens>;

inline constexpr int chunk_channels = 32;
using Chunk = std::uint32_t[chunk_channels / 4][tile_tokens];

template <class Sink>
[[gnu::flatten]] void read_map(const Addresses& tokens, int channels, Sink sink) {
  static constexpr std::byte nothing[chunk_channels]{};
  for (int first = 0; first < channels; first += chunk_channels) {
    alignas(64) Chunk chunk;
    for (int token = 0; token < tile_tokens; ++token) {
      const std::byte* codes = tokens[token] != nullptr ? tokens[token] + first : nothing;
      for (int quad = 0; quad < chunk_channels / 4; ++quad)
        std::memcpy(&chunk[quad][token], codes + 4 * quad, 4);
    }
    for (int quad = 0; quad < chunk_channels / 4; ++quad) {
      for (int token = 0; token < tile_tokens; token += lane_count) {
        const Words codes = hn::Load(word_tag, &chunk[quad][token]);
        sink(Place{first + 4 * quad, token}, decode<0>(codes), decode<1>(codes));
        sink(Place{first + 4 * quad + 2, token}, decode<2>(codes), decode<3>(codes));
      }
    }
  }
}

// Rounds the rows to E4M3.
inline void write_map(const Addresses& tokens, int channels, const Row* rows) {
  for (int first = 0; first < channels; first += chunk_channels) {
    alignas(64) Chunk chunk;
    for (int quad = 0; quad < chunk_channels / 4; ++quad) {
      for (int token = 0; token < tile_tokens; token += lane_count) {
        const auto value = [&](int index) {
          return quantised(load(rows, {first + 4 * quad + index, token}));
        };
        hn::Store(encode<0>(value(0)) | encode<1>(value(1)) | encode<2>(value(2)) | encode<3>(value(3)),
                  word_tag, &chunk[quad][token]);
      }
    }
    for (int token = 0; token < tile_tokens; ++token) {
      if (tokens[token] == nullptr) continue;
      std::byte* codes = tokens[token] + first;
      for (int quad = 0; quad < chunk_channels / 4; ++quad)
        std::memcpy(codes + 4 * quad, &chunk[quad][token], 4);
    }
  }
}

inline void read_halves(const Addresses& tokens, int channels, Row* rows) {
  for (int token = 0; token < tile_tokens; ++token) {
    const auto* halves = reinterpret_cast<const Half*>(tokens[token]);
    for (int channel = 0; channel < channels; ++channel) {
      rows[channel].tokens[token] = halves != nullptr ? to_float(halves[channel]) : 0;
    }
  }
}

inline void write_halves(const Addresses& tokens, int channels, const Row* rows) {
  for (int token = 0; token < tile_tokens; ++token) {
    auto* halves = reinterpret_cast<Half*>(tokens[token]);
    if (halves == nullptr) continue;
    for (int channel = 0; channel < channels; ++channel)
      halves[channel] = to_half(rows[channel].tokens[token]);
  }
}

}  // namespace relume::cpu::RELUME_SIMD_NAMESPACE
RELUME_SIMD_END
