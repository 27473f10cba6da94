#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "backends/gpu/runtime/gpu.hpp"
#include "model/model.hpp"

namespace relume::gpu {

// What a kernel does in its block.
enum class Part { whole, expand, groups, contract, heads, attention, output, down };

// One kernel of a block: its design as plain numbers, and where its weights lie among the block's bytes.
struct PackedKernel {
  Part part;
  KernelForm form;
  int copying_threads;
  int page_bytes;
  int slices;
  std::size_t streams_offset = 0;
  std::uint32_t stream_bytes = 0;
  std::size_t gains_offset = 0;
  bool hidden_is_finite = false;
};

struct PackedBlock {
  std::vector<PackedKernel> kernels;
  std::vector<std::byte> bytes;
};

PackedBlock pack_block(Family family, const Block& block, const BlockWeights& weights);

}  // namespace relume::gpu
