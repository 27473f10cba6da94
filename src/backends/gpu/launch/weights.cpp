#include "backends/gpu/launch/weights.hpp"

#include <algorithm>
#include <utility>

#include "backends/gpu/launch/launches.hpp"
#include "backends/gpu/launch/network.hpp"
#include "base/parallel.hpp"
#include "plan/arena.hpp"

namespace relume::gpu {
namespace {

std::vector<PackedBlock> pack_model(Family family, const Model& model) {
  const std::vector<Block> blocks = model.topology.blocks();
  std::vector<PackedBlock> packed(blocks.size());
  in_parallel(blocks.size(), [&](std::size_t number) {
    packed[number] = pack_block(family, blocks[number], model.blocks[number]);
  });
  return packed;
}

std::size_t room_for(const PackedBlock& block) { return round_up(block.bytes.size(), arena_alignment); }

// Staging memory takes longer to make than to fill, so the blocks take turns in room for the largest.
void upload_blocks(Gpu& gpu, std::span<const PackedBlock> packed, std::byte* address) {
  constexpr std::size_t threads_share = 1 << 20;
  const std::size_t room = std::max(threads_share, room_for(*std::ranges::max_element(packed, {}, room_for)));
  const Memory staging = gpu.allocate_staging(room);
  const auto queue = gpu.make_queue();
  std::size_t used = 0;
  const auto send = [&] {
    queue->upload(address, staging.get(), used);
    queue->finish();
    address += std::exchange(used, 0);
  };
  for (const PackedBlock& block : packed) {
    if (used + room_for(block) > room) send();
    const auto bytes = std::as_bytes(std::span(block.bytes));
    in_parallel(divide_up(bytes.size(), threads_share), [&](std::size_t index) {
      const std::size_t first = index * threads_share;
      std::copy_n(&bytes[first], std::min(threads_share, bytes.size() - first), staging.get() + used + first);
    });
    used += room_for(block);
  }
  send();
}

class GpuWeights final : public Weights {
 public:
  GpuWeights(std::shared_ptr<Gpu> gpu, const Model& model) : gpu_(std::move(gpu)), topology_(model.topology) {
    const std::vector<PackedBlock> packed = pack_model(gpu_->family(), model);
    std::size_t bytes = 0;
    for (const PackedBlock& block : packed) bytes += room_for(block);
    memory_ = gpu_->allocate(bytes);

    std::vector<KernelForm> forms;
    for (const PackedBlock& block : packed) {
      for (const PackedKernel& kernel : block.kernels) forms.push_back(kernel.form);
    }
    const std::vector<Kernel> functions = gpu_->find_kernels(forms);
    auto function = functions.begin();

    const std::byte* address = memory_.get();
    for (const PackedBlock& block : packed) {
      LoadedBlock& loaded = blocks_.emplace_back(LoadedBlock{.kernels = block.kernels, .weights = address});
      for (const PackedKernel& kernel : block.kernels) loaded.functions[kernel.part] = *function++;
      address += room_for(block);
    }
    upload_blocks(*gpu_, packed, memory_.get());
  }

  [[nodiscard]] std::unique_ptr<Network> make_network(Size image, Size largest) const override {
    return make_gpu_network(*gpu_, topology_, image, largest, {shared_from_this(), &blocks_});
  }

 private:
  std::shared_ptr<Gpu> gpu_;
  Topology topology_;
  Memory memory_;
  std::vector<LoadedBlock> blocks_;
};

}  // namespace

std::shared_ptr<const Weights> load_weights(std::shared_ptr<Gpu> gpu, const Model& model) {
  return std::make_shared<GpuWeights>(std::move(gpu), model);
}

}  // namespace relume::gpu
