#pragma once

#include "backends/gpu/wave/team.hpp"

namespace relume::gpu::wave {

using ByteCell = Words<4>;

RELUME_DEVICE ByteCell to_byte_cell(const Operand* runs) {
  ByteRun bytes[cell_tokens];
  RELUME_UNROLLED(int token = 0; token < cell_tokens; ++token) bytes[token] = to_bytes(runs[token]);
  return join_cell(bytes);
}

// A tile's E4M3 channels in shared memory. Every team spreads tokens over its threads in the same way, so a
// thread reads just what its counterparts wrote: there is no layout to convert and no bank conflict.
template <int Channels>
class Exchange {
 public:
  RELUME_DEVICE explicit Exchange(ExchangeBuffer<family, Channels>& buffer)
      : own_(reinterpret_cast<Words<4>*>(buffer.bytes) + team_thread()) {}

  template <class Design, int Count>
  RELUME_DEVICE void write(Team<Design>& team, int first_channel, const Codes<Count>& codes) const {
    for_each_cell<Count>([&](int chunk, int cell) {
      const Operand* runs = codes.runs[chunk] + cell * cell_tokens;
      Words<4>* first = place(first_channel, chunk, cell);
      if constexpr (pieces == 1) {
        team.hand_over(first, to_byte_cell(runs));
      } else {
        const auto halves = bits_as<TwoPieces>(join_cell(runs));
        team.hand_over(first, halves.first);
        team.hand_over(first + team_threads, halves.second);
      }
    });
  }

  template <int Count>
  [[nodiscard]] RELUME_DEVICE Codes<Count> read(int first_channel) const {
    Codes<Count> codes;
    for_each_run<Count>([&](int chunk, int row) {
      const Words<4>* first = place(first_channel, chunk, row / cell_tokens);
      if constexpr (pieces == 1) {
        codes.runs[chunk][row] = from_bytes(run_of_cell(load<ByteCell>(first), row % cell_tokens));
      } else {
        const TwoPieces halves{first[0], first[team_threads]};
        codes.runs[chunk][row] = run_of_cell(bits_as<Words<4 * pieces>>(halves), row % cell_tokens);
      }
    });
    return codes;
  }

 private:
  static constexpr int pieces = ExchangeBuffer<family, Channels>::value_bytes;  // of 16 bytes, in a cell
  struct TwoPieces {
    Words<4> first, second;
  };

  [[nodiscard]] RELUME_DEVICE Words<4>* place(int first_channel, int chunk, int cell) const {
    constexpr int cell_stride = pieces * team_threads;
    return own_ + first_channel * (cells * cell_stride / chunk_channels) +
           (chunk * cells + cell) * cell_stride;
  }

  Words<4>* own_;
};

}  // namespace relume::gpu::wave
