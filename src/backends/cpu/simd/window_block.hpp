#pragma once

#include <algorithm>

#include "backends/cpu/kernels.hpp"
#include "backends/cpu/simd/attention.hpp"
#include "backends/cpu/simd/maps.hpp"

// A whole step on one window, from the arena's bytes to the arena's bytes. A tile's tokens are the window's
// slots. Those outside the grid are read as zero and, with no biases in the products, give zero keys and
// values.
RELUME_SIMD_BEGIN
namespace relume::cpu::RELUME_SIMD_NAMESPACE {

// Narrow blocks touch only the start of each member.
struct Workspace {
  static constexpr int widest = channels_of_level(global_level - 1);

  Row stream[2 * widest];                 // the skip connection; in the end, the pooled map
  OperandRow x[rows_for(2 * widest)];     // the input of the feed-forward part, then of the attention
  OperandRow gathered[rows_for(widest)];  // the results of the groups, then of the heads
  OperandRow mixed[rows_for(widest)];
  Head head;
  union {
    OperandRow hidden[rows_for(256)];
    Row spare[head_width];
    AttentionSpace attention;
  };
};

class WindowRun {
 public:
  WindowRun(const Job& job, int left, int top, Workspace& space)
      : job_(job), block_(job.step.block), weights_(job.weights), left_(left), top_(top), space_(space) {}

  void run() {
    enter();
    if (block_.kind != BlockKind::merge_only) {
      feed_forward();
      attend();
    }
    leave();
  }

 private:
  enum class Reach {
    own,      // each slot's token
    coarser,  // the token of the next level that covers it
    pooled,   // the same, but only for the first slot of each 2x2
  };

  [[nodiscard]] Addresses addresses(const Tensor& tensor, Reach reach = Reach::own) const {
    const std::size_t token_bytes = tensor.channels * (tensor.format == TensorFormat::half ? 2 : 1);
    const int halving = reach == Reach::own ? 0 : 1;
    const int stride = reach == Reach::pooled ? 2 : 1;
    const Size grid = job_.step.grid;
    Addresses result{};
    for (int y = std::max(top_, 0); y < std::min(top_ + window_side, grid.height); y += stride) {
      std::byte* row = job_.arena + tensor.offset + token_bytes * tensor.grid.width * (y >> halving);
      for (int x = std::max(left_, 0); x < std::min(left_ + window_side, grid.width); x += stride) {
        result[window_slot(x - left_, y - top_)] = row + token_bytes * (x >> halving);
      }
    }
    return result;
  }

  // Only blocks of 32 channels carry their skip connections unrounded.
  [[nodiscard]] auto as_input() const {
    return quantised_into(space_.x, space_.stream, block_.kind != BlockKind::dense);
  }

  void enter() {
    const Step& step = job_.step;
    Row* stream = space_.stream;
    if (block_.entry == Entry::plain) {
      return read_map(addresses(step.input), block_.channels, exactly_into(space_.x, stream));
    }
    if (block_.entry == Entry::lift) {
      read_features(addresses(step.input), space_.spare);
      multiply_floats(weights_.lift.data(), space_.spare, feature_lanes, block_.channels, stream);
    } else {
      read_map(addresses(*step.skip), block_.channels, into(stream));
      merge(addresses(step.input, Reach::coarser), scaled(stream, weights_.skip_gain.data()));
    }
    for_each_pair(block_.channels, [stream, sink = as_input()](Place place) {
      sink(place, load(stream, place), load(stream, next(place)));
    });
  }

  // Four slots repeat one coarse token's product. That is under 1 % of a frame, and needs no pass of its own.
  template <class Source>
  void merge(const Addresses& coarse, Source skip) {
    const auto sink = into(space_.stream);
    if (block_.entry == Entry::last_merge) {
      read_map(coarse, block_.channels,
               [=, gains = weights_.up_gain.data()](Place place, Lanes even, Lanes odd) {
                 sink(place, fused_multiply_add(even, Lanes(gains[place.channel]), skip(place)),
                      fused_multiply_add(odd, Lanes(gains[place.channel + 1]), skip(next(place))));
               });
    } else {
      read_map(coarse, 2 * block_.channels, saturated_into(space_.x));
      multiply(weights_.up, space_.x, skip, sink);
    }
  }

  void feed_forward() {
    const auto skip = scaled(space_.stream, weights_.ffn_gain.data());
    if (block_.kind == BlockKind::dense) {
      multiply(weights_.expand, space_.x, zeros(), activated_into(space_.hidden));
      return multiply(weights_.contract, space_.hidden, skip, as_input());
    }
    // A grouped block's groups each read all of x; a split block's read their own slice of a mix of it.
    const bool split = block_.kind == BlockKind::split;
    if (split) multiply(weights_.mix, space_.x, zeros(), saturated_into(space_.mixed));
    const int width = weights_.contract.outputs;
    for (int group = 0; group < block_.channels / width; ++group) {
      const int first_row = rows_for(group * width);
      multiply(weights_.expand.group(group), split ? space_.mixed + first_row : space_.x, zeros(),
               activated_into(space_.hidden));
      multiply(weights_.contract.group(group), space_.hidden, zeros(),
               saturated_into(space_.gathered + first_row));
    }
    multiply(weights_.combine, space_.gathered, skip, as_input());
  }

  void attend() {
    for (int head = 0; head < block_.heads(); ++head) {
      project(weights_, head, space_.x, space_.head, space_.spare);
      attend_in_window(space_.head, &weights_.bias[head * window_tokens * window_tokens], space_.attention,
                       space_.gathered + rows_for(head * head_width));
    }
    multiply(weights_.output, space_.gathered, scaled(space_.stream, weights_.attention_gain.data()),
             into(space_.stream));
  }

  void leave() {
    const Step& step = job_.step;
    if (block_.exit == Exit::head) {
      multiply_floats(weights_.head.data(), space_.stream, block_.channels, head_channels, space_.spare);
      return write_head(addresses(step.output), space_.spare);
    }
    write_map(addresses(step.output), block_.channels, space_.stream);
    if (!step.pooled) return;
    pool();
    if (block_.exit == Exit::down) multiply(weights_.down, space_.x, zeros(), into(space_.stream));
    write_map(addresses(*step.pooled, Reach::pooled), step.pooled->channels, space_.stream);
  }

  // Every slot takes the mean of the 2x2 that it would be the first of; only those that are get written.
  // The last slots read on into the next row.
  [[gnu::flatten]] void pool() {
    Row* stream = space_.stream;
    stream[block_.channels] = {};
    const auto mean = [=](Place place) {
      const float* first = reinterpret_cast<const float*>(stream + place.channel) + place.token;
      return (load(first) + load(first + window_slot(1, 0)) + load(first + window_slot(0, 1)) +
              load(first + window_slot(1, 1))) *
             Lanes(0.25F);
    };
    for_each_pair(block_.channels,
                  [=, sink = as_input()](Place place) { sink(place, mean(place), mean(next(place))); });
  }

  const Job& job_;
  const Block& block_;
  const PackedBlock& weights_;
  int left_;
  int top_;
  Workspace& space_;
};

inline void run_window(const Job& job, int left, int top, std::byte* workspace) {
  [[maybe_unused]] const ProductUnit unit;
  WindowRun(job, left, top, *reinterpret_cast<Workspace*>(workspace)).run();
}

}  // namespace relume::cpu::RELUME_SIMD_NAMESPACE
RELUME_SIMD_END
