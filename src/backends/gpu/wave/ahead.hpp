#pragma once

#include "backends/gpu/wave/team.hpp"

// Long products on Radeons. Few waves share a SIMD, so each loads its weights and inputs ahead of their use.
// Weights come in strips: the part of a square that one operand of the input is multiplied by.
namespace relume::gpu::wave {

// A product under way, which holds its next `Ahead` strips and its next chunk of the input.
// `input(chunk)` reads the input, and `square(input_chunk, output_chunk)` is an address in device memory.
template <int Outputs, int Ahead, class Input, class Square>
class RunningProduct {
 public:
  static constexpr int output_chunks = Outputs / chunk_channels;
  static constexpr int chunk_strips = output_chunks * square_strips;

  RELUME_DEVICE RunningProduct(Input input, Square square) : input_(input), square_(square) {
    RELUME_UNROLLED(int number = 0; number < Ahead; ++number) load_ahead(number);
    next_ = input_(0);
  }

  // Adds so many chunks of the input. Unless they are the last, both functions must then move on by as many.
  template <int Chunks, bool AreLast>
  RELUME_DEVICE void add(Sums<Outputs>& sums) {
    static_assert(AreLast || Chunks * chunk_strips % Ahead == 0);
    RELUME_UNROLLED(int chunk = 0; chunk < Chunks; ++chunk) {
      const Codes<chunk_channels> left = next_;
      if (!AreLast || chunk + 1 < Chunks) next_ = input_(chunk + 1);
      RELUME_UNROLLED(int number = chunk * chunk_strips; number < (chunk + 1) * chunk_strips; ++number) {
        keep_order();
        multiply_strip(sums.runs[number % output_chunks], left.runs[0], held_[number % Ahead],
                       strip_of(number));
        keep_order();
        if (!AreLast || number + Ahead < Chunks * chunk_strips) load_ahead(number + Ahead);
      }
    }
  }

 private:
  RELUME_DEVICE static int strip_of(int number) { return number / output_chunks % square_strips; }

  RELUME_DEVICE void load_ahead(int number) {
    const void* own = add_at_access(square_(number / chunk_strips, number % output_chunks), lane_bytes_);
    held_[number % Ahead] = load_strip(static_cast<const Code*>(own), strip_of(number));
  }

  Input input_;
  Square square_;
  std::uint32_t lane_bytes_ = lane_in_square() * sizeof(Code);
  Strip held_[Ahead];
  Codes<chunk_channels> next_;
};

// Unrolled, so that sums which start from zero need no clearing.
template <int Outputs, class Input, class Matrix>
RELUME_DEVICE void multiply_ahead(Sums<Outputs>& sums, const Input& input, const Matrix& right) {
  constexpr int chunks = Matrix::inputs / chunk_channels;
  constexpr int strips = chunks * Outputs / chunk_channels * square_strips;
  constexpr int ahead = strips < 4 ? strips : 4;  // more would not fit in a grouped block's registers
  const auto read = [&](int chunk) { return input.template read<chunk_channels>(chunk * chunk_channels); };
  const auto square = [&](int chunk, int output_chunk) { return right.square(chunk, output_chunk); };
  RunningProduct<Outputs, ahead, decltype(read), decltype(square)> product(read, square);
  product.template add<chunks, true>(sums);
}

// For a matrix whose number of inputs, a multiple of 128, only the launcher knows.
template <int Outputs, class Input>
RELUME_DEVICE void multiply_ahead(Sums<Outputs>& sums, const Input& input, const Code* weights, int inputs) {
  using Step = CodeMatrix<family, 128, Outputs>;
  constexpr int chunks = Step::inputs / chunk_channels;
  int first = 0;
  const auto read = [&](int chunk) {
    return input.template read<chunk_channels>(first + chunk * chunk_channels);
  };
  const auto square = [&](int chunk, int output_chunk) {
    return weights + first * Outputs + Step::square_offset(chunk, output_chunk);
  };
  RunningProduct<Outputs, 4 * square_strips, decltype(read), decltype(square)> product(read, square);
  RELUME_ROLLED(; first + Step::inputs < inputs; first += Step::inputs) {
    product.template add<chunks, false>(sums);
  }
  product.template add<chunks, true>(sums);
}

}  // namespace relume::gpu::wave
