#include "backends/gpu/launch/network.hpp"

#include <cstring>

namespace relume::gpu {
namespace {

enum class Order { plain, device };

// Between [token][channel] and the device's planes. Maps of halves are alike in both.
std::vector<std::byte> reorder(const Tensor& tensor, Bytes values, Family family, Order wanted) {
  std::vector<std::byte> result(values.begin(), values.end());
  if (tensor.format == TensorFormat::half) return result;
  const int cell_tokens = is_radeon(family) ? AmdLayout::cell_tokens : NvidiaLayout::cell_tokens;
  const int run = 16 / cell_tokens;
  const std::size_t plane_bytes = tensor.grid.area() * chunk_channels;
  for (std::size_t token = 0; token < tensor.grid.area(); ++token) {
    for (int channel = 0; channel < tensor.channels; channel += 4) {
      std::size_t from = token * tensor.channels + channel;
      std::size_t to = channel / chunk_channels * plane_bytes +
                       offset_in_plane(cell_tokens, token, channel % chunk_channels / run, channel % run / 4);
      if (wanted == Order::plain) std::swap(from, to);
      std::memcpy(&result[to], &values[from], 4);
    }
  }
  return result;
}

class GpuNetwork final : public Network {
 public:
  GpuNetwork(Gpu& gpu, GpuQueue& queue, const Topology& topology, Size image,
             std::shared_ptr<const std::vector<LoadedBlock>> blocks)
      : family_(gpu.family()),
        queue_(queue),
        blocks_(std::move(blocks)),
        plan_(make_plan(topology, image,
                        [&](const Step& step) { return scratch_bytes(step, block_of(step)); })),
        arena_(gpu.allocate(plan_.arena_bytes)) {
    for (const Step& step : plan_.steps)
      launches_.push_back(prepare_launches(gpu, step, block_of(step), arena()));
    PreparedLaunch* previous = nullptr;
    for (auto& launches : launches_) {
      for (PreparedLaunch& launch : launches) {
        if (previous != nullptr) link(*previous, launch);
        previous = &launch;
      }
    }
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
    const std::vector<std::byte> ordered = reorder(tensor, values, family_, Order::device);
    queue_.upload(arena() + tensor.offset, ordered.data(), ordered.size());
    queue_.finish();
  }

  std::vector<std::byte> read(const Tensor& tensor) override {
    std::vector<std::byte> values(tensor.bytes());
    queue_.download(values.data(), arena() + tensor.offset, values.size());
    queue_.finish();
    return reorder(tensor, values, family_, Order::plain);
  }

 private:
  [[nodiscard]] const LoadedBlock& block_of(const Step& step) const { return (*blocks_)[step.block.number]; }

  Family family_;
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
