#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "backends/gpu/wave/workgroup.hpp"
#include "model/model.hpp"

namespace relume::gpu {

// One kernel of a block: its design as plain numbers, and where its weights lie among the block's bytes.
struct PackedKernel {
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
  std::vector<PackedKernel> kernels;  // in running order
  std::vector<std::byte> bytes;
};

PackedBlock pack_block(Family family, const Block& block, const BlockWeights& weights);

}  // namespace relume::gpu
