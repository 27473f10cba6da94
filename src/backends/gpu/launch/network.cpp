#include "backends/gpu/launch/network.hpp"

#include <cstring>

namespace relume::gpu {
namespace {

enum class Order { by_token, by_chunk };

// Between [token][channel] and the device's [chunk][token][32 channels]. Maps of halves are alike in both.
std::vector<std::byte> reorder(const Tensor& tensor, Bytes values, Order wanted) {
  std::vector<std::byte> result(values.begin(), values.end());
  if (tensor.format == TensorFormat::half) return result;
  const std::size_t tokens = tensor.grid.area();
  const std::size_t chunks = tensor.channels / chunk_channels;
  for (std::size_t token = 0; token < tokens; ++token) {
    for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
      std::size_t from = token * chunks + chunk;
      std::size_t to = chunk * tokens + token;
      if (wanted == Order::by_token) std::swap(from, to);
      std::memcpy(&result[to * chunk_channels], &values[from * chunk_channels], chunk_channels);
    }
  }
  return result;
}

class GpuNetwork final : public Network {
 public:
  GpuNetwork(Gpu& gpu, GpuQueue& queue, const Topology& topology, Size image,
             std::shared_ptr<const std::vector<LoadedBlock>> blocks)
      : queue_(queue),
        blocks_(std::move(blocks)),
        plan_(make_plan(topology, image,
                        [&](const Step& step) { return scratch_bytes(step, block_of(step)); })),
        arena_(gpu.allocate(plan_.arena_bytes)) {
    for (const Step& step : plan_.steps)
      launches_.push_back(prepare_launches(gpu, step, block_of(step), arena()));
    frame_ = queue.record_launches([this] {
      for (const Step& step : plan_.steps) run_step(step);
    });
  }

  [[nodiscard]] const Plan& plan() const override { return plan_; }
  [[nodiscard]] std::byte* arena() const override { return arena_.get(); }

  void run() override { frame_->replay(); }

  void run_step(const Step& step) override {
    for (const PreparedLaunch& prepared : launches_.at(step.block.number)) {
      Launch launch = prepared.launch;
      launch.arguments = &prepared.arguments;
      queue_.launch(launch);
    }
  }

  void write(const Tensor& tensor, Bytes values) override {
    check_bytes(tensor, values.size());
    const std::vector<std::byte> ordered = reorder(tensor, values, Order::by_chunk);
    queue_.upload(arena() + tensor.offset, ordered.data(), ordered.size());
    queue_.finish();
  }

  std::vector<std::byte> read(const Tensor& tensor) override {
    std::vector<std::byte> values(tensor.bytes());
    queue_.download(values.data(), arena() + tensor.offset, values.size());
    queue_.finish();
    return reorder(tensor, values, Order::by_token);
  }

 private:
  [[nodiscard]] const LoadedBlock& block_of(const Step& step) const { return (*blocks_)[step.block.number]; }

  GpuQueue& queue_;
  std::shared_ptr<const std::vector<LoadedBlock>> blocks_;
  Plan plan_;
  Memory arena_;
  std::vector<std::vector<PreparedLaunch>> launches_;
  std::unique_ptr<Recording> frame_;
};

}  // namespace

std::unique_ptr<Network> make_gpu_network(Gpu& gpu, GpuQueue& queue, const Topology& topology, Size image,
                                          std::shared_ptr<const std::vector<LoadedBlock>> blocks) {
  return std::make_unique<GpuNetwork>(gpu, queue, topology, image, std::move(blocks));
}

}  // namespace relume::gpu
