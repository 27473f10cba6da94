#include "backends/reference/dot.hpp"

#include <cstdint>
#include <functional>

namespace relume::reference {
namespace {

// A step adds `products` products to the accumulator in fixed point, keeping `places` binary places below
// the largest exponent among them.
struct E4m3Step {
  static constexpr int products = 16;
  static constexpr int places = 13;
  static constexpr int least_exponent = -6;
  using Real = float;  // holds the sum exactly
};

struct HalfStep {
  static constexpr int products = 8;
  static constexpr int places = 24;
  static constexpr int least_exponent = -14;
  using Real = double;
};

constexpr int least_step_exponent = -21;
constexpr int exponent_of_zero = -60;  // no product with it reaches least_step_exponent

constexpr int lanes = 32;  // columns that take a step together, in vector instructions
constexpr int task_tokens = 128;
constexpr int task_columns = 4 * lanes;

int exponent_of(float value, int least) {
  const int exponent = static_cast<int>(bits_as<std::uint32_t>(value) >> 23 & 0xFFU) - 127;
  return value == 0 ? exponent_of_zero : std::max(exponent, least);
}

float power_of_two(int exponent) { return bits_as<float>((exponent + 127) << 23); }

float finite_or_zero(float value) { return std::isfinite(value) ? value : 0; }

template <class Step, int count>
struct Operands {
  alignas(64) float value[count];
  std::int8_t exponent[count];

  template <class Stored>
  void load(const Stored* stored) {
    for (int n = 0; n < count; ++n) value[n] = finite_or_zero(to_float(stored[n]));
    for (int n = 0; n < count; ++n) {
      exponent[n] = static_cast<std::int8_t>(exponent_of(value[n], Step::least_exponent));
    }
  }
};

template <class Step>
using Inputs = Operands<Step, Step::products>;
template <class Step>
using MatrixRow = Operands<Step, lanes>;

template <class Step>
void add_step(ExactHalf* __restrict sums, const Inputs<Step>& a, const MatrixRow<Step>* b) {
  std::int8_t largest[lanes];
#pragma omp simd
  for (int n = 0; n < lanes; ++n) {
    std::int8_t exponent = least_step_exponent;
#pragma GCC unroll 16
    for (int i = 0; i < Step::products; ++i) {
      exponent = std::max(exponent, static_cast<std::int8_t>(a.exponent[i] + b[i].exponent[n]));
    }
    largest[n] = exponent;
  }
  int widened[lanes];
  std::copy_n(largest, lanes, widened);

#pragma omp simd
  for (int n = 0; n < lanes; ++n) {
    const float before = to_float(sums[n]);
    const float start = finite_or_zero(before);
    const int exponent = std::max(int{widened[n]}, exponent_of(start, HalfStep::least_exponent));
    const float per_unit = power_of_two(Step::places - exponent);
    int units = static_cast<int>(start * per_unit);  // each term is cut towards zero by itself
#pragma GCC unroll 16
    for (int i = 0; i < Step::products; ++i) units += static_cast<int>(a.value[i] * b[i].value[n] * per_unit);
    const ExactHalf after(static_cast<typename Step::Real>(units) * power_of_two(exponent - Step::places));
    sums[n] = bits_as<ExactHalf>(std::isfinite(before) ? to_float(after) : before);
  }
}

template <class Step, class Input, class Weight>
void run_task(Halves& sums, const Map<Input>& x, const Weight* matrix, int first_token, int first_column) {
  const int tokens = std::min(task_tokens, x.tokens - first_token);
  const int end_column = std::min(first_column + task_columns, sums.channels);
  Inputs<Step> a[task_tokens];
  MatrixRow<Step> b[Step::products];
  for (int input = 0; input < x.channels; input += Step::products) {
    for (int token = 0; token < tokens; ++token) a[token].load(x[first_token + token] + input);
    for (int column = first_column; column < end_column; column += lanes) {
      for (int i = 0; i < Step::products; ++i) b[i].load(matrix + (input + i) * sums.channels + column);
      for (int token = 0; token < tokens; ++token) {
        add_step<Step>(sums[first_token + token] + column, a[token], b);
      }
    }
  }
}

RELUME_VECTORISED void run_task(Halves& sums, const Codes& x, const E4m3* matrix, int token, int column) {
  run_task<E4m3Step>(sums, x, matrix, token, column);
}

RELUME_VECTORISED void run_task(Halves& sums, const Halves& x, const Half* matrix, int token, int column) {
  run_task<HalfStep>(sums, x, matrix, token, column);
}

template <class Input, class Weight>
void accumulate(Halves& sums, const Map<Input>& x, const Weight* matrix) {
  // Threads are started only for the deep levels, which have too few rows of windows to share out.
#pragma omp parallel for collapse(2) schedule(dynamic) if (x.channels * sums.channels >= 1 << 14)
  for (int token = 0; token < x.tokens; token += task_tokens) {
    for (int column = 0; column < sums.channels; column += task_columns) {
      run_task(sums, x, matrix, token, column);
    }
  }
}

// Fixed point has no infinity or NaN, so such operands went in as zeros. They spoil their sums here.
RELUME_VECTORISED void spread_non_finite(Halves& sums, const Halves& x, const Halves& matrix) {
  for (int token = 0; token < x.tokens; ++token) {
    for (int input = 0; input < x.channels; ++input) {
      const float value = to_float(x[token][input]);
      for (int column = 0; column < sums.channels; ++column) {
        const float product = value * to_float(matrix[input][column]);
        const float sum = to_float(sums[token][column]);
        sums[token][column] = bits_as<ExactHalf>(std::isfinite(product) ? sum : sum + product);
      }
    }
  }
}

}  // namespace

Halves dot(const Codes& x, const E4m3* matrix, Halves start) {
  accumulate(start, x, matrix);
  return start;
}

Halves dot_in_parts(const Codes& x, const E4m3* matrix, Halves start, int length) {
  Halves total = dot(channels_of(x, 0, length), matrix, std::move(start));
  for (int first = length; first < x.channels; first += length) {
    const Halves part =
        dot(channels_of(x, first, length), matrix + first * total.channels, {total.tokens, total.channels});
    std::ranges::transform(total.values, part.values, total.values.begin(), std::plus{});
  }
  return total;
}

Halves dot(const Halves& x, const Half* matrix, const Halves& start) {
  Map<Half> padded(x.channels, round_up(start.channels, lanes));
  for (int input = 0; input < x.channels; ++input) {
    std::copy_n(matrix + input * start.channels, start.channels, padded[input]);
  }
  Halves sums(x.tokens, padded.channels);
  set_channels(sums, 0, start);
  accumulate(sums, x, padded[0]);
  spread_non_finite(sums, x, to_halves(padded[0], padded.tokens, padded.channels));
  return channels_of(sums, 0, start.channels);
}

}  // namespace relume::reference
