#pragma once

#include "backends/gpu/kernels/layers.hpp"

// A block of 32 channels. All but a window's keys and values stays in registers.
namespace relume::gpu {

using Dense = DenseDesign<family>;

// After the lift or a merge, the block's first skip takes the input before it is rounded.
struct DenseInput {
  Codes<32> rounded;
  Sums<32> unrounded;
};

template <Entry entry>
RELUME_DEVICE DenseInput enter_dense(const NetworkArguments& maps, const Tokens& tokens,
                                     const Dense::Page& weights) {
  if constexpr (entry == Entry::plain) {
    const auto x = MapTile(maps.input, tokens).read<32>();
    return {x, to_sums(x)};
  }
  Sums<32> x;
  if constexpr (entry == Entry::lift) {
    x = without_nan(product(read_features(maps.input, tokens), weights.lift));
  } else {
    const auto below = CoarseTile::to_read(maps.input, tokens);
    const auto skip = MapTile(maps.skip, tokens).read<32>();
    x = scale_add(skip, weights.skip_gain,
                  entry == Entry::merge ? product(below.read<64>(), weights.up)
                                        : scale(below.read<32>(), weights.up_gain));
  }
  return {to_e4m3(x), x};
}

template <Exit exit>
RELUME_DEVICE void leave_dense(const NetworkArguments& maps, const Tokens& tokens, const Dense::Page& weights,
                               const Sums<32>& raw) {
  if constexpr (exit == Exit::head) {
    write_head(maps.output, tokens, to_halves(product(to_halves(raw), weights.head)));
  } else {
    MapTile(maps.output, tokens).write(0, to_e4m3(raw));
  }
  if constexpr (exit == Exit::pool) CoarseTile::to_write(maps.pooled, tokens).write(0, pool(raw, tokens));
  if constexpr (exit == Exit::down)
    CoarseTile::to_write(maps.pooled, tokens).write(0, to_e4m3(product(pool(raw, tokens), weights.down)));
}

template <Entry entry, Exit exit>
RELUME_DEVICE void dense_block(Team<Dense>& team, const NetworkArguments& maps) {
  const Tokens tokens = tokens_of_window(maps.tiling, team.tile);
  const auto& weights = team.next_page<Dense::Page>();

  const DenseInput x = enter_dense<entry>(maps, tokens, weights);
  const auto y = feed_forward(x.rounded, weights, scale(x.unrounded, weights.ffn_gain));
  const auto attended =
      window_attention(team, product(to_e4m3(y), weights.qkv), weights.attention, team.memory());
  leave_dense<exit>(maps, tokens, weights,
                    multiply_add(attended, weights.output, scale(y, weights.attention_gain)));
}

#define RELUME_DENSE_KERNEL(entry, exit) \
  RELUME_NETWORK_KERNEL(dense_##entry##_##exit, (dense_block<Entry::entry, Exit::exit>), Dense)
RELUME_DENSE_KERNEL(lift, plain)
RELUME_DENSE_KERNEL(lift, pool)
RELUME_DENSE_KERNEL(plain, plain)
RELUME_DENSE_KERNEL(plain, pool)
RELUME_DENSE_KERNEL(plain, down)
RELUME_DENSE_KERNEL(plain, head)
RELUME_DENSE_KERNEL(merge, plain)
RELUME_DENSE_KERNEL(last_merge, plain)
RELUME_DENSE_KERNEL(last_merge, head)
#undef RELUME_DENSE_KERNEL

}  // namespace relume::gpu
