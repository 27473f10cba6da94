#pragma once

#include <type_traits>

#include "backends/gpu/wave/team.hpp"
#if defined(RELUME_FAMILY_RDNA3) || defined(RELUME_FAMILY_RDNA4)
#include "backends/gpu/wave/ahead.hpp"
#endif

// Products of a tile and a matrix. The tile is Codes, or anything that can read<Count>(first_channel) them.
namespace relume::gpu::wave {

template <class Whole, int Inputs, int Outputs>
struct MatrixPart {
  static constexpr int inputs = Inputs;
  static constexpr int outputs = Outputs;
  const Whole& whole;
  int first_input_chunk;
  int first_output_chunk;

  [[nodiscard]] RELUME_DEVICE const Code* square(int input_chunk, int output_chunk) const {
    return whole.square(first_input_chunk + input_chunk, first_output_chunk + output_chunk);
  }
};

template <int Count, class Matrix>
RELUME_DEVICE MatrixPart<Matrix, Count, Matrix::outputs> inputs_of(const Matrix& matrix, int first) {
  return {matrix, first / chunk_channels, 0};
}

template <int Count, class Matrix>
RELUME_DEVICE MatrixPart<Matrix, Matrix::inputs, Count> outputs_of(const Matrix& matrix, int first) {
  return {matrix, 0, first / chunk_channels};
}

// For an input that several products read: in registers where one product takes it whole, else where it is.
template <int Channels, class Input>
RELUME_DEVICE auto hold(const Input& input) {
  if constexpr (Channels <= inputs_at_a_time) {
    return input.template read<Channels>(0);
  } else {
    return input;
  }
}

template <bool FromZero, class Left, class Matrix>
RELUME_DEVICE Sums<Matrix::outputs> accumulate(const Left& left, const Matrix& right,
                                               Sums<Matrix::outputs> sums) {
  if constexpr (std::is_same_v<Left, Codes<Matrix::inputs>>) {
    multiply<FromZero>(sums, left, right, NothingElse{});
  } else if constexpr (Matrix::inputs <= inputs_at_a_time) {
    multiply<FromZero>(sums, left.template read<Matrix::inputs>(0), right, NothingElse{});
  } else if constexpr (is_radeon(family)) {
    multiply_ahead(sums, left, right);
  } else {
    RELUME_ROLLED(int first = 0; first < Matrix::inputs; first += inputs_at_a_time) {
      multiply<false>(sums, left.template read<inputs_at_a_time>(first),
                      inputs_of<inputs_at_a_time>(right, first), NothingElse{});
    }
  }
  return sums;
}

template <class Left, class Matrix>
RELUME_DEVICE Sums<Matrix::outputs> multiply_add(const Left& left, const Matrix& right,
                                                 const Sums<Matrix::outputs>& addend) {
  return accumulate<false>(left, right, addend);
}

// `meanwhile` starts loads that the product does not need, and they arrive while it runs.
template <class Matrix, class Meanwhile>
RELUME_DEVICE Sums<Matrix::outputs> multiply_add(const Codes<Matrix::inputs>& left, const Matrix& right,
                                                 Sums<Matrix::outputs> sums, Meanwhile meanwhile) {
  multiply<false>(sums, left, right, meanwhile);
  return sums;
}

template <class Left, class Matrix>
RELUME_DEVICE Sums<Matrix::outputs> product(const Left& left, const Matrix& right) {
  return accumulate<true>(left, right, {});
}

RELUME_DEVICE Sums<chunk_channels> product(const Halves& left, const HalfMatrix<family>& right) {
  Sums<chunk_channels> sums{};
  multiply_halves(sums.runs[0], left.runs, right.values);
  return sums;
}

// product(), for features that lie as feature_run says.
template <class Matrix>
RELUME_DEVICE Sums<chunk_channels> lift(const Halves& features, const Matrix& right) {
  if constexpr (feature_run == run_channels) {
    return product(features, right);
  } else {
    Sums<chunk_channels> sums{};
    multiply_features(sums.runs[0], features.runs, right.values);
    return sums;
  }
}

}  // namespace relume::gpu::wave
