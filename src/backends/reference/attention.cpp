#include "backends/reference/attention.hpp"

#include <array>

#include "numerics/nonlinear.hpp"

namespace relume::reference {
namespace {

ExactHalf sum_of_64_at(const ExactHalf* values) {
  return sum_of_64(std::span<const ExactHalf, window_tokens>(values, window_tokens));
}

Halves normalised(Halves vectors, LengthForm form) {
  for (int token = 0; token < vectors.tokens; ++token) {
    const std::span<ExactHalf, head_width> vector(vectors[token], head_width);
    const ExactHalf factor = inverse_length(vector, form);
    for (ExactHalf& value : vector) value = value * factor;
  }
  return vectors;
}

Codes divided(const Halves& numerators, const Halves& denominators) {
  Halves quotients(numerators.tokens, numerators.channels);
  for (int token = 0; token < numerators.tokens; ++token) {
    const ExactHalf factor = reciprocal(denominators.values[token]);
    for (int channel = 0; channel < numerators.channels; ++channel) {
      quotients[token][channel] = numerators[token][channel] * factor;
    }
  }
  return to_codes(quotients);
}

Codes padded(Codes map, int tokens) {
  map.tokens = tokens;
  map.values.resize(static_cast<std::size_t>(tokens) * map.channels);
  return map;
}

}  // namespace

ExactHalf inverse_length(std::span<const ExactHalf, head_width> vector, LengthForm form) {
  std::array<ExactHalf, head_width / 2> sums;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const ExactHalf low = vector[i];
    const ExactHalf high = vector[i + sums.size()];
    sums[i] = form == LengthForm::window ? fused_multiply_add(low, low, high * high)
                                         : ExactHalf(to_float(low) * to_float(low) + to_float(high * high));
  }
  for (std::size_t count = sums.size() / 2; count > 0; count /= 2) {
    for (std::size_t i = 0; i < count; ++i) sums[i] = sums[i] + sums[i + count];
  }
  return reciprocal_root(sums[0]);
}

ExactHalf sum_of_64(std::span<const ExactHalf, window_tokens> values) {
  std::array<ExactHalf, 8> sums;
#pragma omp simd
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const auto pair = [&](std::size_t first) { return values[first + i] + values[first + i + 8]; };
    sums[i] = pair(0) + pair(16) + pair(32) + pair(48);
  }
  return (sums[0] + sums[2] + sums[4] + sums[6]) + (sums[1] + sums[3] + sums[5] + sums[7]);
}

RELUME_VECTORISED Head make_head(const Halves& projection, float tau, LengthForm form) {
  const auto part = [&](int index) { return channels_of(projection, index * head_width, head_width); };
  const ExactHalf scale(form == LengthForm::global ? global_query_scale : 1.0F);
  const ExactHalf temperature(tau);
  return {to_codes(each(normalised(part(0), form), [=](ExactHalf x) { return x * scale * temperature; })),
          to_codes(normalised(part(1), form)), to_codes(part(2))};
}

RELUME_VECTORISED WindowAttention attend_in_window(const Head& head, const Halves& bias) {
  WindowAttention result{dot(head.queries, transposed(head.keys)[0], bias), {window_tokens, 1}};
  const Halves powers = each(result.scores, [](ExactHalf x) { return exponential<WindowExponential>(x); });
  for (int query = 0; query < window_tokens; ++query) {
    result.denominators.values[query] = sum_of_64_at(powers[query]);
  }
  result.weights = divided(powers, result.denominators);
  result.output = to_codes(dot(result.weights, head.values[0], {window_tokens, head_width}));
  return result;
}

Codes window_attention(const Halves& projection, int width, Shift shift, float tau, const Half* bias) {
  const int height = projection.tokens / width;
  const Halves start = to_halves(bias, window_tokens, window_tokens);
  Codes output(projection.tokens, head_width);
  for (int top = -shift.y; top < height; top += window_side) {
    for (int left = -shift.x; left < width; left += window_side) {
      const auto for_each_token = [&](auto action) {
        for (int y = std::max(top, 0); y < std::min(top + window_side, height); ++y) {
          for (int x = std::max(left, 0); x < std::min(left + window_side, width); ++x) {
            action(y * width + x, window_slot(x - left, y - top));
          }
        }
      };
      // Slots outside the grid stay zero, which gives keys and values of zero. They are not masked.
      Halves window(window_tokens, projection.channels);
      for_each_token(
          [&](int token, int slot) { std::copy_n(projection[token], window.channels, window[slot]); });
      const Codes attended = attend_in_window(make_head(window, tau, LengthForm::window), start).output;
      for_each_token([&](int token, int slot) { std::copy_n(attended[slot], head_width, output[token]); });
    }
  }
  return output;
}

RELUME_VECTORISED Codes global_attention(const Halves& projection, float tau) {
  const Head head = make_head(projection, tau, LengthForm::global);
  const int key_count = round_up(projection.tokens, window_tokens);
  const Codes keys = transposed(padded(head.keys, key_count));
  const Codes values = padded(head.values, key_count);
  const ExactHalf appended(static_cast<float>(key_count - projection.tokens) * GlobalExponential::at_zero);

  Codes output(projection.tokens, head_width);
  for (int first = 0; first < output.tokens; first += window_tokens) {  // so that no map is tokens x tokens
    Codes queries(std::min(window_tokens, output.tokens - first), head_width);
    std::copy_n(head.queries[first], queries.values.size(), queries[0]);
    const Halves powers = each(dot(queries, keys[0], {queries.tokens, key_count}),
                               [](ExactHalf x) { return exponential<GlobalExponential>(x); });
    Halves denominators(queries.tokens, 1);
    for (int query = 0; query < queries.tokens; ++query) {
      ExactHalf sum;
      for (int key = 0; key < key_count; key += window_tokens) sum = sum + sum_of_64_at(powers[query] + key);
      denominators.values[query] = sum - appended;
    }
    const Halves sums = dot(to_codes(powers), values[0], {queries.tokens, head_width});
    std::ranges::copy(divided(sums, denominators).values, output[first]);
  }
  return output;
}

}  // namespace relume::reference
