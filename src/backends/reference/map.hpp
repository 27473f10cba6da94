#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <vector>

#include "backends/reference/exact_half.hpp"

// Compiles a function, with all that it calls, once for each width of vector. The results are the same.
#if defined(__x86_64__) && defined(__ELF__) && !defined(__clang__)
#define RELUME_VECTORISED [[gnu::flatten, gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define RELUME_VECTORISED
#endif

namespace relume::reference {

// Tokens by channels, row-major. A new one is +0 throughout.
template <class Value>
struct Map {
  int tokens = 0;
  int channels = 0;
  std::vector<Value> values;

  Map() = default;
  Map(int token_count, int channel_count)
      : tokens(token_count), channels(channel_count), values(static_cast<std::size_t>(tokens) * channels) {}

  Value* operator[](int token) { return values.data() + static_cast<std::size_t>(token) * channels; }
  const Value* operator[](int token) const {
    return values.data() + static_cast<std::size_t>(token) * channels;
  }
};

using Halves = Map<ExactHalf>;
using Codes = Map<E4m3>;

template <class Value, class Function>
auto each(const Map<Value>& map, Function function) {
  Map<std::invoke_result_t<Function, Value>> result(map.tokens, map.channels);
  std::transform(map.values.begin(), map.values.end(), result.values.begin(), function);
  return result;
}

template <class Value>
Map<Value> channels_of(const Map<Value>& map, int first, int count) {
  Map<Value> result(map.tokens, count);
  for (int token = 0; token < map.tokens; ++token) std::copy_n(map[token] + first, count, result[token]);
  return result;
}

template <class Value>
void set_channels(Map<Value>& map, int first, const Map<Value>& part) {
  for (int token = 0; token < map.tokens; ++token)
    std::copy_n(part[token], part.channels, map[token] + first);
}

template <class Value>
Map<Value> transposed(const Map<Value>& map) {
  Map<Value> result(map.channels, map.tokens);
  for (int token = 0; token < map.tokens; ++token) {
    for (int channel = 0; channel < map.channels; ++channel) result[channel][token] = map[token][channel];
  }
  return result;
}

inline Codes to_codes(const Halves& map) {
  return each(map, [](ExactHalf value) { return to_e4m3(value); });
}

template <class Stored>
Halves to_halves(const Stored* values, int tokens, int channels) {
  Halves map(tokens, channels);
  std::transform(values, values + map.values.size(), map[0], [](Stored value) { return ExactHalf(value); });
  return map;
}

inline Halves to_halves(const Codes& map) { return to_halves(map[0], map.tokens, map.channels); }

}  // namespace relume::reference
