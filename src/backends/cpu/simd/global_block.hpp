#pragma once

#include "backends/cpu/kernels.hpp"
#include "backends/cpu/simd/attention.hpp"
#include "backends/cpu/simd/maps.hpp"

// A global block, one slice of one tile at a time. A tile is 64 tokens in the map's order; past the last
// token it holds zeros, which are the keys that the attention appends.
RELUME_SIMD_BEGIN
namespace relume::cpu::RELUME_SIMD_NAMESPACE {

struct GlobalTile {
  static constexpr int channels = channels_of_level(global_level);
  static constexpr int expansion = 4;

  Row stream[channels];              // the skip connection
  OperandRow x[rows_for(channels)];  // the input of the feed-forward part, of the attention, of the output
  union {
    OperandRow hidden[rows_for(expansion * channels)];
    Head heads[channels / head_width];
  };
};

inline Addresses slice_addresses(const Job& job, const Tensor& tensor, int tile, int slice) {
  Addresses result{};
  const std::size_t first = static_cast<std::size_t>(tile) * tile_tokens;
  for (std::size_t token = first; token < first + tile_tokens && token < tensor.grid.area(); ++token) {
    result[token - first] = job.arena + tensor.offset + token * tensor.channels + slice * head_width;
  }
  return result;
}

inline void run_global(const Job& job, GlobalStage stage, int index, int slice, std::byte* scratch) {
  [[maybe_unused]] const ProductUnit unit;
  const PackedBlock& weights = job.weights;
  auto* tiles = reinterpret_cast<GlobalTile*>(scratch);
  GlobalTile& tile = tiles[index];
  const int first = slice * head_width;
  Row* stream = tile.stream + first;
  OperandRow* x = tile.x + rows_for(first);

  switch (stage) {
    case GlobalStage::load:
      return read_map(slice_addresses(job, job.step.input, index, slice), head_width,
                      exactly_into(x, stream));
    case GlobalStage::expand:
      return multiply(weights.expand.slice(slice, GlobalTile::expansion * head_width), tile.x, zeros(),
                      activated_into(tile.hidden + rows_for(GlobalTile::expansion * first)));
    case GlobalStage::contract: {
      const auto part = [&](int group, auto source, auto sink) {
        multiply(weights.contract.group(group).slice(slice, head_width),
                 tile.hidden + rows_for(group * most_inputs), source, sink);
      };
      part(0, scaled(stream, &weights.ffn_gain[first]), into(stream));
      part(1, values_of(stream), into(stream));
      part(2, values_of(stream), into(stream));
      return part(3, values_of(stream), quantised_into(x, stream, true));
    }
    case GlobalStage::project: {
      Row spare[head_width];
      return project(weights, slice, tile.x, tile.heads[slice], spare);
    }
    case GlobalStage::attend:
      return attend_globally(
          tile.heads[slice], [=](int other) -> const Head& { return tiles[other].heads[slice]; },
          static_cast<int>(job.step.grid.area()), x);
    case GlobalStage::output:
      multiply(weights.output.slice(slice, head_width), tile.x,
               scaled(stream, &weights.attention_gain[first]), into(stream));
      return write_map(slice_addresses(job, job.step.output, index, slice), head_width, stream);
  }
}

}  // namespace relume::cpu::RELUME_SIMD_NAMESPACE
RELUME_SIMD_END
