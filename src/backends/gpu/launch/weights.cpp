#include "backends/gpu/launch/weights.hpp"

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

class GpuWeights final : public Weights {
 public:
  GpuWeights(std::shared_ptr<Gpu> gpu, const Model& model) : gpu_(std::move(gpu)), topology_(model.topology) {
    const std::vector<PackedBlock> packed = pack_model(gpu_->family(), model);
    std::size_t bytes = 0;
    for (const PackedBlock& block : packed) bytes += round_up(block.bytes.size(), arena_alignment);
    memory_ = gpu_->allocate(bytes);

    std::vector<KernelForm> forms;
    for (const PackedBlock& block : packed) {
      for (const PackedKernel& kernel : block.kernels) forms.push_back(kernel.form);
    }
    const std::vector<Kernel> functions = gpu_->find_kernels(forms);
    auto function = functions.begin();

    const auto queue = gpu_->make_queue();
    std::byte* address = memory_.get();
    for (const PackedBlock& block : packed) {
      LoadedBlock& loaded = blocks_.emplace_back(LoadedBlock{.kernels = block.kernels, .weights = address});
      for (const PackedKernel& kernel : block.kernels) loaded.functions[kernel.part] = *function++;
      queue->upload(address, block.bytes.data(), block.bytes.size());
      address += round_up(block.bytes.size(), arena_alignment);
    }
    queue->finish();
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
