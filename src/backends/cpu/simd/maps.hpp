#pragma once

#include <array>
#include <cstring>

#include "backends/cpu/simd/rows.hpp"

// Between maps in the arena, which are [token][channel], and tiles, which are [channel][token].
// Channels cross in words of two or four, which saves most of the transposition's shuffles.
RELUME_SIMD_BEGIN
namespace relume::cpu::RELUME_SIMD_NAMESPACE {

// Where each token of a tile lies in a map. One that lies nowhere, null, is read as zero and not written.
using Addresses = std::array<std::byte*, tile_tokens>;

// So many words of each token.
template <int count>
struct alignas(64) Strip {
  std::uint32_t words[tile_tokens][count];

  void read(const Addresses& tokens, int offset) {
    static constexpr std::byte nothing[sizeof *words]{};
    for (int token = 0; token < tile_tokens; ++token) {
      std::memcpy(words[token], tokens[token] != nullptr ? tokens[token] + offset : nothing, sizeof *words);
    }
  }
  void write(const Addresses& tokens, int offset) const {
    for (int token = 0; token < tile_tokens; ++token) {
      if (tokens[token] != nullptr) std::memcpy(tokens[token] + offset, words[token], sizeof *words);
    }
  }
};

// Calls action(index, token, words) for each of a token's first `count` words, which is a multiple of 4.
template <class Action>
HWY_INLINE void read_words(const Addresses& tokens, int count, Action action) {
  for (int first = 0; first < count; first += 4) {
    Strip<4> strip;
    strip.read(tokens, 4 * first);
    for (int token = 0; token < tile_tokens; token += lane_count) {
      Words words[4];
      hn::LoadInterleaved4(word_tag, strip.words[token], words[0], words[1], words[2], words[3]);
#pragma GCC unroll 4
      for (int index = 0; index < 4; ++index) action(first + index, token, words[index]);
    }
  }
}

template <class Sink>
[[gnu::flatten]] void read_map(const Addresses& tokens, int channels, Sink sink) {
  read_words(tokens, channels / 4, [=](int quad, int token, Words codes) {
    sink(Place{4 * quad, token}, decode<0>(codes), decode<1>(codes));
    sink(Place{4 * quad + 2, token}, decode<2>(codes), decode<3>(codes));
  });
}

// Rounds the rows to E4M3.
[[gnu::flatten]] inline void write_map(const Addresses& tokens, int channels, const Row* rows) {
  for (int first = 0; first < channels; first += 16) {
    Strip<4> strip;
    for (int token = 0; token < tile_tokens; token += lane_count) {
      const auto codes = [&](int quad) {
        const auto value = [&](int index) {
          return quantised(load(rows, {first + 4 * quad + index, token}));
        };
        return encode<0>(value(0)) | encode<1>(value(1)) | encode<2>(value(2)) | encode<3>(value(3));
      };
      hn::StoreInterleaved4(codes(0), codes(1), codes(2), codes(3), word_tag, strip.words[token]);
    }
    strip.write(tokens, first);
  }
}

[[gnu::flatten]] inline void read_features(const Addresses& tokens, Row* rows) {
  read_words(tokens, feature_lanes / 2, [=](int pair, int token, Words halves) {
    into(rows)(Place{2 * pair, token}, decode_half<0>(halves), decode_half<1>(halves));
  });
}

[[gnu::flatten]] inline void write_head(const Addresses& tokens, const Row* rows) {
  Strip<head_channels / 2> strip;
  for (int token = 0; token < tile_tokens; token += lane_count) {
    const auto halves = [&](int first) {
      return encode_half<0>(load(rows, {first, token})) | encode_half<1>(load(rows, {first + 1, token}));
    };
    hn::StoreInterleaved2(halves(0), halves(2), word_tag, strip.words[token]);
  }
  strip.write(tokens, 0);
}

}  // namespace relume::cpu::RELUME_SIMD_NAMESPACE
RELUME_SIMD_END
