#include "pass/scripted_device.hpp"

#include <algorithm>

#include "backends/host/host_queue.hpp"
#include "base/error.hpp"

namespace relume::test {
namespace {

class ScriptedQueue final : public HostQueue {
 public:
  explicit ScriptedQueue(ScriptedDevice& device) : device_(device) {}

  void timestamp(Timestamp& timestamp) override {
    static_cast<HostTimestamp&>(timestamp).time = device_.now();
  }
  void wait(Semaphore&, std::uint64_t value) override {
    device_.semaphore_calls.push_back(fmt::format("wait {}", value));
  }
  void signal(Semaphore&, std::uint64_t value) override {
    device_.semaphore_calls.push_back(fmt::format("signal {}", value));
  }

 private:
  void run_stage(const StageCall& call) override {
    if (device_.launches == ScriptedDevice::Launches::fail)
      fail(Fault::device, "cannot launch {}", call.kernel);
    if (device_.launches == ScriptedDevice::Launches::do_nothing) return;
    for (int y = 0; y < call.extent.height; ++y) call.run_row(call.stage, y, call.extent.width);
  }

  ScriptedDevice& device_;
};

class ScriptedNetwork final : public Network {
 public:
  ScriptedNetwork(ScriptedDevice& device, Size image, Size largest)
      : device_(device),
        plan_(make_plan(Topology::tiny(), image, {}, largest)),
        arena_(device.allocate(plan_.arena_bytes)) {}

  [[nodiscard]] const Plan& plan() const override { return plan_; }
  [[nodiscard]] std::byte* arena() const override { return arena_.get(); }

  void resize(Size image) override { plan_.resize(image); }

  // Unlike a real one, it waits.
  void run(Commands& commands) override {
    auto& queue = static_cast<Queue&>(commands);
    device_.before_network();
    const Size field = device_.field = plan_.geometry.field();
    device_.features.resize(field.area() * feature_lanes);
    queue.download(device_.features.data(), arena() + plan_.features().offset, plan_.features().bytes());
    queue.finish();
    std::vector<Half> head;
    for (int y = 0; y < field.height; ++y) {
      for (int x = 0; x < field.width; ++x) {
        for (const float value : device_.head(x, y, device_.lanes(x, y))) head.push_back(to_half(value));
      }
    }
    write(queue, plan_.head(), std::as_bytes(std::span(head)));
  }

  void write(Queue& queue, const Tensor& tensor, Bytes values) override {
    queue.upload(arena() + tensor.offset, values.data(), values.size());
    queue.finish();
  }
  void run_step(Commands&, const Step&) override {
    fail(Fault::unsupported, "a scripted network has no steps");
  }
  std::vector<std::byte> read(Queue&, const Tensor&) override {
    fail(Fault::unsupported, "a scripted network has no maps");
  }

 private:
  ScriptedDevice& device_;
  Plan plan_;
  Memory arena_;
};

class ScriptedWeights final : public Weights {
 public:
  explicit ScriptedWeights(ScriptedDevice& device) : device_(device) {}

  [[nodiscard]] std::unique_ptr<Network> make_network(Size image, Size largest) const override {
    if (!device_.network_fits) fail(Fault::out_of_memory, "no room for the arena");
    return std::make_unique<ScriptedNetwork>(device_, image, largest);
  }

 private:
  ScriptedDevice& device_;
};

}  // namespace

Lanes ScriptedDevice::lanes(int x, int y) const {
  Lanes values;
  const auto first = features.begin() + (y * field.width + x) * feature_lanes;
  std::transform(first, first + feature_lanes, values.begin(), [](Half half) { return to_float(half); });
  return values;
}

std::unique_ptr<Queue> ScriptedDevice::make_queue() {
  return info().is_gpu ? real_->make_queue() : std::make_unique<ScriptedQueue>(*this);
}

std::shared_ptr<const Weights> ScriptedDevice::load(const std::shared_ptr<const Model>& /*model*/) {
  ++loads;
  return std::make_shared<ScriptedWeights>(*this);
}

}  // namespace relume::test
