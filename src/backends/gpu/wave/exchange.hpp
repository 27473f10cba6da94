#pragma once

#include <type_traits>

#include "backends/gpu/wave/team.hpp"

namespace relume::gpu::wave {

// A tile's E4M3 channels in shared memory. Every team spreads tokens over its threads in the same way, so a
// thread reads just what its counterparts wrote: there is no layout to convert and no bank conflict.
template <int Channels>
class Exchange {
 public:
  RELUME_DEVICE explicit Exchange(ExchangeBuffer<family, Channels>& buffer)
      : own_(reinterpret_cast<Words<4>*>(buffer.bytes) + team_thread()) {}

  template <int Count>
  RELUME_DEVICE void write(int first_channel, const Codes<Count>& codes) const {
    RELUME_UNROLLED(int chunk = 0; chunk < codes.chunks; ++chunk) {
      Chunk stored;
      RELUME_UNROLLED(int row = 0; row < rows; ++row) {
        if constexpr (as_bytes) {
          stored.runs[row] = to_bytes(codes.runs[chunk][row]);
        } else {
          stored.runs[row] = codes.runs[chunk][row];
        }
      }
      const auto whole = bits_as<Pieces>(stored);
      RELUME_UNROLLED(int piece = 0; piece < pieces; ++piece)
      place(first_channel, chunk, piece) = whole.at[piece];
    }
  }

  template <int Count>
  [[nodiscard]] RELUME_DEVICE Codes<Count> read(int first_channel) const {
    Codes<Count> codes;
    RELUME_UNROLLED(int chunk = 0; chunk < codes.chunks; ++chunk) {
      Pieces whole;
      RELUME_UNROLLED(int piece = 0; piece < pieces; ++piece)
      whole.at[piece] = place(first_channel, chunk, piece);
      const auto stored = bits_as<Chunk>(whole);
      RELUME_UNROLLED(int row = 0; row < rows; ++row) {
        if constexpr (as_bytes) {
          codes.runs[chunk][row] = from_bytes(stored.runs[row]);
        } else {
          codes.runs[chunk][row] = stored.runs[row];
        }
      }
    }
    return codes;
  }

 private:
  static constexpr bool as_bytes = ExchangeBuffer<family, Channels>::value_bytes == 1;
  struct Chunk {
    std::conditional_t<as_bytes, ByteRun, Operand> runs[rows];
  };
  static constexpr int pieces = sizeof(Chunk) / sizeof(Words<4>);
  struct Pieces {
    Words<4> at[pieces];
  };

  [[nodiscard]] RELUME_DEVICE Words<4>& place(int first_channel, int chunk, int piece) const {
    return own_[first_channel * (pieces * team_threads / chunk_channels) +
                (chunk * pieces + piece) * team_threads];
  }

  Words<4>* own_;
};

}  // namespace relume::gpu::wave
