#include "backends/gpu/launch/network.hpp"

#include <cstring>

namespace relume::gpu {
namespace {

// An update holds back its frame's launches, so a new size must last a while to be worth one.
constexpr int runs_before_update = 8;

enum class Order { plain, device };

// Vulkan's shaders for NVIDIA keep the bits of a word's four codes where two pairs of halves want them.
std::uint32_t reorder_bits(std::uint32_t word, Order wanted) {
  std::uint32_t result = 0;
  for (int bit = 0; bit < 32; ++bit) {
    const int pair = bit / 16, half = bit / 8 % 2, in_code = bit % 8;
    int from = bit, to = 16 * half + (in_code == 7 ? 14 + pair : 7 * pair + in_code);
    if (wanted == Order::plain) std::swap(from, to);
    result |= (word >> from & 1) << to;
  }
  return result;
}

// Between [token][channel] and the device's planes. Maps of halves are alike in both.
std::vector<std::byte> reorder(const Tensor& tensor, Bytes values, Family family, Order wanted) {
  std::vector<std::byte> result(values.begin(), values.end());
  if (tensor.format == TensorFormat::half) return result;
  const int cell_tokens = is_radeon(family) || family == Family::plain ? 1 : NvidiaLayout::cell_tokens;
  const int run = 16 / cell_tokens;
  const std::size_t plane_bytes = tensor.grid.area() * chunk_channels;
  for (std::size_t token = 0; token < tensor.grid.area(); ++token) {
    for (int channel = 0; channel < tensor.channels; channel += 4) {
      std::size_t from = token * tensor.channels + channel;
      std::size_t to = channel / chunk_channels * plane_bytes +
                       offset_in_plane(cell_tokens, token, channel % chunk_channels / run, channel % run / 4);
      if (wanted == Order::plain) std::swap(from, to);
      std::uint32_t word = 0;
      std::memcpy(&word, &values[from], 4);
      if (is_nvidia_through_vulkan(family)) word = reorder_bits(word, wanted);
      std::memcpy(&result[to], &word, 4);
    }
  }
  return result;
}

class GpuNetwork final : public Network {
 public:
  GpuNetwork(Gpu& gpu, const Topology& topology, Size image, Size largest,
             std::shared_ptr<const std::vector<LoadedBlock>> blocks)
      : gpu_(gpu),
        blocks_(std::move(blocks)),
        plan_(make_plan(
            topology, image, [&](const Step& step) { return scratch_bytes(gpu, step, block_of(step)); },
            largest)),
        arena_(gpu.allocate(plan_.arena_bytes)) {
    make_launches();
    graph_ = gpu.make_graph(launches_);
  }

  [[nodiscard]] const Plan& plan() const override { return plan_; }
  [[nodiscard]] std::byte* arena() const override { return arena_.get(); }

  void resize(Size image) override {
    const Size field = plan_.geometry.field();
    plan_.resize(image);
    if (plan_.geometry.field() == field) return;
    make_launches();
    runs_until_update_ = runs_before_update;
  }

  void run(Commands& commands) override {
    auto& queue = dynamic_cast<Launcher&>(commands);
    if (runs_until_update_ == 1 && graph_ && !graph_->update(launches_)) graph_.reset();
    if (runs_until_update_ > 0) --runs_until_update_;
    if (graph_ && runs_until_update_ == 0) return queue.launch(*graph_);
    for (const Launch& launch : launches_) queue.launch(launch);
  }

  void run_step(Commands& commands, const Step& step) override {
    for (const PreparedLaunch& prepared : by_step_.at(step.block.number)) {
      dynamic_cast<Launcher&>(commands).launch(prepared.launch);
    }
  }

  void write(Queue& queue, const Tensor& tensor, Bytes values) override {
    check_bytes(tensor, values.size());
    const std::vector<std::byte> ordered = reorder(tensor, values, gpu_.family(), Order::device);
    queue.upload(arena() + tensor.offset, ordered.data(), ordered.size());
    queue.finish();
  }

  std::vector<std::byte> read(Queue& queue, const Tensor& tensor) override {
    std::vector<std::byte> values(tensor.bytes());
    queue.download(values.data(), arena() + tensor.offset, values.size());
    queue.finish();
    return reorder(tensor, values, gpu_.family(), Order::plain);
  }

 private:
  [[nodiscard]] const LoadedBlock& block_of(const Step& step) const { return (*blocks_)[step.block.number]; }

  void make_launches() {
    by_step_.clear();
    launches_.clear();
    for (const Step& step : plan_.steps)
      by_step_.push_back(prepare_launches(gpu_, step, block_of(step), arena()));
    PreparedLaunch* previous = nullptr;
    for (auto& launches : by_step_) {
      for (PreparedLaunch& prepared : launches) {
        if (previous != nullptr) link(*previous, prepared);
        previous = &prepared;
        prepared.launch.arguments = &prepared.arguments;
        launches_.push_back(prepared.launch);
      }
    }
  }

  Gpu& gpu_;
  std::shared_ptr<const std::vector<LoadedBlock>> blocks_;
  Plan plan_;
  Memory arena_;
  std::vector<std::vector<PreparedLaunch>> by_step_;
  std::vector<Launch> launches_;
  std::unique_ptr<Graph> graph_;
  int runs_until_update_ = 0;  // while it is not 0, the graph is of another size
};

}  // namespace

std::unique_ptr<Network> make_gpu_network(Gpu& gpu, const Topology& topology, Size image, Size largest,
                                          std::shared_ptr<const std::vector<LoadedBlock>> blocks) {
  return std::make_unique<GpuNetwork>(gpu, topology, image, largest, std::move(blocks));
}

}  // namespace relume::gpu
