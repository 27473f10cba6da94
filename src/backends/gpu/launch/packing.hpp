#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "backends/gpu/wave/workgroup.hpp"
#include "model/model.hpp"

namespace relume::gpu {

// What a kernel does in its block.
enum class Part { whole, expand, groups, contract, heads, attention, output, down };

// One kernel of a block: its design as plain numbers, and where its weights lie among the block's bytes.
struct PackedKernel {
  Part part;
  std::string name;
  Shape shape;
  int threads_per_tile;
  int copying_threads;
  int dynamic_shared_bytes;
  int page_bytes;
  int slices;
  std::size_t streams_offset = 0;
  std::uint32_t stream_bytes = 0;
  std::size_t gains_offset = 0;
};

struct PackedBlock {
  std::vector<PackedKernel> kernels;
  std::vector<std::byte> bytes;
};

PackedBlock pack_block(Family family, const Block& block, const BlockWeights& weights);

}  // namespace relume::gpu
