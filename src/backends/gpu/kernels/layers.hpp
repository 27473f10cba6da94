#pragma once

#include "backends/gpu/kernels/designs.hpp"
#include "backends/gpu/kernels/maps.hpp"

// The parts that blocks of every width are made of.
namespace relume::gpu {

// sums + activation(x expand) contract. The hidden layer lives in registers, a part at a time.
template <int Part = hidden_at_a_time, Guard guard = Guard::against_overflow, class Input, class Weights,
          int Channels>
RELUME_DEVICE Sums<Channels> feed_forward(const Input& x, const Weights& weights, Sums<Channels> sums) {
  const auto add_part = [&](int first) {
    const auto hidden = activate<guard>(product(x, outputs_of<Part>(weights.expand, first)));
    sums = multiply_add(to_e4m3<Overflow::above>(hidden), inputs_of<Part>(weights.contract, first), sums);
  };
  if constexpr (hidden_width <= 2 * Part) {
    RELUME_UNROLLED(int first = 0; first < hidden_width; first += Part) add_part(first);
  } else {
    RELUME_ROLLED(int first = 0; first < hidden_width; first += Part) add_part(first);
  }
  return sums;
}

// The same, without the activation's guard where that pays and the weights allow it.
template <int Part, class Input, class Weights, int Channels>
RELUME_DEVICE Sums<Channels> feed_forward(const Input& x, const Weights& weights, const Sums<Channels>& sums,
                                          bool hidden_is_finite) {
  if constexpr (has_unguarded_activation(family, decltype(weights.expand)::inputs)) {
    if (hidden_is_finite) return feed_forward<Part, Guard::none>(x, weights, sums);
  }
  return feed_forward<Part>(x, weights, sums);
}

struct Head {
  Codes<head_width> queries;
  Codes<head_width> keys;
  Codes<head_width> values;
};

RELUME_DEVICE Head make_head(const Sums<head_columns>& qkv, float query_length) {
  return {to_e4m3(with_length(chunk_of(qkv, 0), query_length)),
          small_to_e4m3(with_length(chunk_of(qkv, 1), 1)), to_e4m3(chunk_of(qkv, 2))};
}

// Keys and values pass through shared memory, where they become the matrices of the two products.
// `meanwhile` may start loads: it comes after the barriers, which would wait for them.
template <class Design, class Meanwhile = NothingElse>
RELUME_DEVICE Codes<head_width> window_attention(const Team<Design>& team, const Sums<head_columns>& qkv,
                                                 const HeadConstants<family>& constants,
                                                 KeysAndValues<family>& window, Meanwhile meanwhile = {}) {
  const Head head = make_head(qkv, constants.tau);
  team.share(window, head.keys, head.values);
  meanwhile();
  const auto weights =
      exponentials<WindowExponential>(multiply_add(head.queries, window.keys, to_sums(constants.bias)));
  return to_e4m3(product(small_to_e4m3(divide(weights, token_sums(weights))), window.values));
}

template <Entry entry>
RELUME_DEVICE auto input_of(const NetworkArguments& maps, const Tokens& tokens) {
  if constexpr (entry == Entry::merge) {
    return CoarseTile::to_read(maps.input, tokens);
  } else {
    return MapTile(maps.input, tokens);
  }
}

// sums + the input map times the team's next pages. It waits for the input, and reads each part ahead of its
// use.
template <class Page, Entry entry = Entry::plain, class Design>
RELUME_DEVICE Sums<Page::outputs> multiply_pages(Team<Design>& team, const NetworkArguments& maps,
                                                 const Tokens& tokens, int inputs, Sums<Page::outputs> sums) {
  constexpr int part = Page::inputs;
  if constexpr (is_radeon(family)) {
    // Clearing the absent tokens' sums once is cheaper than a branch around every read.
    const Code* weights = team.template next_page<Page>(inputs / part).values;
    multiply_ahead(sums, input_of<entry>(maps, all_present(tokens)), weights, inputs);
    return zero_if_absent(sums, tokens);
  } else {
    const auto input = input_of<entry>(maps, tokens);
    team.wait_for_input();
    auto even = input.template read<part>(0);
    RELUME_ROLLED(int first = 0; first < inputs; first += 2 * part) {
      Codes<part> odd;
      sums = multiply_add(even, team.template next_page<Page>(), sums,
                          [&] { odd = input.template read<part>(first + part); });
      sums = multiply_add(odd, team.template next_page<Page>(), sums, [&] {
        if (first + 2 * part < inputs) even = input.template read<part>(first + 2 * part);
      });
    }
    return sums;
  }
}

}  // namespace relume::gpu

// A kernel whose body runs once for each team and tile.
#define RELUME_NETWORK_KERNEL(name, body, ...)                                                   \
  RELUME_KERNEL(name, (relume::gpu::most_threads<__VA_ARGS__>), relume::gpu::NetworkArguments) { \
    relume::gpu::wave::for_each_tile<__VA_ARGS__>(arguments.work,                                \
                                                  [&](auto& team) { body(team, arguments); });   \
  }
