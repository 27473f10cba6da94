#pragma once

#include "backends/cpu/simd/multiply.hpp"

// Queries lie along the lanes throughout, and keys and values act as weights. Scores are [key][query].
RELUME_SIMD_BEGIN
namespace relume::cpu::RELUME_SIMD_NAMESPACE {

// One head of one tile.
struct Head {
  OperandRow queries[rows_for(head_width)];
  OperandRow keys[rows_for(head_width)];
  // [channel][token] as well, but their product runs over tokens, so it is tokens that share a word.
  alignas(64) std::conditional_t<channels_per_row == 2, std::uint16_t, float> values[head_width][tile_tokens];
};

HWY_INLINE void store_value(Lanes value, Head& head, Place place) {
#if defined(RELUME_SIMD_BF16) || defined(RELUME_SIMD_AMX)
  const hn::Repartition<std::uint16_t, decltype(word_tag)> tag;
  const auto halves = hn::BitCast(tag, value.values);
  hn::Store(hn::LowerHalf(hn::ConcatOdd(tag, halves, halves)), hn::Half<decltype(tag)>(),
            &head.values[place.channel][place.token]);
#else
  store(value, &head.values[place.channel][place.token]);
#endif
}

[[gnu::flatten]] inline void normalise(const Row* vectors, float length, OperandRow* result) {
  for (int token = 0; token < tile_tokens; token += lane_count) {
    Lanes sums[2]{Lanes(0.0F), Lanes(0.0F)};
    for (int channel = 0; channel < head_width; ++channel) {
      const Lanes value = load(vectors, {channel, token});
      sums[channel % 2] = fused_multiply_add(value, value, sums[channel % 2]);
    }
    const Lanes factor = Lanes(length) / root(sums[0] + sums[1]);
    for (int channel = 0; channel < head_width; channel += 2) {
      const Place place{channel, token};
      store_operands(result, place, quantised(load(vectors, place) * factor),
                     quantised(load(vectors, next(place)) * factor));
    }
  }
}

// `spare` has room for a head's width.
inline void project(const PackedBlock& weights, int index, const OperandRow* y, Head& head, Row* spare) {
  multiply(weights.qkv.slice(3 * index, head_width), y, zeros(), into(spare));
  normalise(spare, weights.query_scale[index], head.queries);
  multiply(weights.qkv.slice(3 * index + 1, head_width), y, zeros(), into(spare));
  normalise(spare, 1, head.keys);
  arrange_keys(head.keys);
  multiply(weights.qkv.slice(3 * index + 2, head_width), y, zeros(),
           [&head](Place place, Lanes even, Lanes odd) {
             store_value(saturated_e4m3(even), head, place);
             store_value(saturated_e4m3(odd), head, next(place));
           });
}

// Hands the sink the exponentials of the scores, and adds them to the denominators.
template <class Form, class Source, class Sink>
HWY_INLINE void score(const Head& asking, const Head& asked, Source bias, Row& denominators, Sink sink) {
  multiply_by_keys(asked.keys, asking.queries, bias, [&](Place place, Lanes even, Lanes odd) {
    const Lanes even_power = exponential<Form>(even);
    const Lanes odd_power = exponential<Form>(odd);
    float* sum = denominators.tokens + place.token;
    store(load(sum) + (even_power + odd_power), sum);
    sink(place, even_power, odd_power);
  });
}

struct AttentionSpace {
  Row powers[tile_tokens];
  OperandRow weights[rows_for(tile_tokens)];
};

[[gnu::flatten]] inline void attend_in_window(const Head& head, const float* bias, AttentionSpace& space,
                                              OperandRow* result) {
  Row denominators{};
  score<WindowExponential>(
      head, head, [=](Place place) { return load(bias + place.channel * tile_tokens + place.token); },
      denominators, into(space.powers));
  for (int token = 0; token < tile_tokens; token += lane_count) {
    const Lanes factor = Lanes(1.0F) / load(denominators.tokens + token);
    for (int key = 0; key < tile_tokens; key += 2) {
      const Place place{key, token};
      store_operands(space.weights, place, nearest_e4m3(load(space.powers, place) * factor),
                     nearest_e4m3(load(space.powers, next(place)) * factor));
    }
  }
  multiply_by_values(head.values, space.weights, zeros(), saturated_into(result));
}

// head_of(tile) is this head in each of the tiles that hold `tokens` tokens. Keys past those are zero.
template <class HeadOf>
[[gnu::flatten]] void attend_globally(const Head& asking, HeadOf head_of, int tokens, OperandRow* result) {
  Row denominators{};
  Row sums[head_width]{};
  OperandRow weights[rows_for(tile_tokens)];
  const int tiles = divide_up(tokens, tile_tokens);
  for (int tile = 0; tile < tiles; ++tile) {
    score<GlobalExponential>(asking, head_of(tile), zeros(), denominators,
                             [&](Place place, Lanes even, Lanes odd) {
                               store_operands(weights, place, nearest_e4m3(even), nearest_e4m3(odd));
                             });
    multiply_by_values(head_of(tile).values, weights, values_of(sums), into(sums));
  }
  const Lanes appended(static_cast<float>(tiles * tile_tokens - tokens) * GlobalExponential::at_zero);
  for (int token = 0; token < tile_tokens; token += lane_count) {
    const Lanes factor = Lanes(1.0F) / (load(denominators.tokens + token) - appended);
    for (int channel = 0; channel < head_width; channel += 2) {
      const Place place{channel, token};
      saturated_into(result)(place, load(sums, place) * factor, load(sums, next(place)) * factor);
    }
  }
}

}  // namespace relume::cpu::RELUME_SIMD_NAMESPACE
RELUME_SIMD_END
