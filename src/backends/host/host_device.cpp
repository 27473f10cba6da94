#include "backends/host/host_device.hpp"

#include <algorithm>
#include <atomic>
#include <new>

#include "backends/host/host_queue.hpp"
#include "base/error.hpp"
#include "plan/arena.hpp"

namespace relume {
namespace {

class HostNetwork final : public Network {
 public:
  HostNetwork(std::shared_ptr<const HostEngine> engine, const Topology& topology, Size image, Size largest,
              Device& device)
      : engine_(std::move(engine)),
        plan_(make_plan(
            topology, image, [&](const Step& step) { return engine_->scratch_bytes(step); }, largest)),
        arena_(device.allocate(plan_.arena_bytes)) {}

  [[nodiscard]] const Plan& plan() const override { return plan_; }
  [[nodiscard]] std::byte* arena() const override { return arena_.get(); }

  void resize(Size image) override { plan_.resize(image); }

  void run(Commands& commands) override {
    for (const Step& step : plan_.steps) run_step(commands, step);
  }
  void run_step(Commands& commands, const Step& step) override {
    static_cast<HostQueue&>(commands).run_step(*engine_, plan_.steps.at(step.block.number), arena());
  }

  void write(Queue& /*queue*/, const Tensor& tensor, Bytes values) override {
    check_bytes(tensor, values.size());
    std::ranges::copy(values, arena() + tensor.offset);
  }
  std::vector<std::byte> read(Queue& /*queue*/, const Tensor& tensor) override {
    return {arena() + tensor.offset, arena() + tensor.offset + tensor.bytes()};
  }

 private:
  std::shared_ptr<const HostEngine> engine_;
  Plan plan_;
  Memory arena_;
};

class HostWeights final : public Weights {
 public:
  HostWeights(std::shared_ptr<Device> device, std::shared_ptr<const HostEngine> engine, Topology topology)
      : device_(std::move(device)), engine_(std::move(engine)), topology_(std::move(topology)) {}

  [[nodiscard]] std::unique_ptr<Network> make_network(Size image, Size largest) const override {
    return std::make_unique<HostNetwork>(engine_, topology_, image, largest, *device_);
  }

 private:
  std::shared_ptr<Device> device_;
  std::shared_ptr<const HostEngine> engine_;
  Topology topology_;
};

class HostDevice final : public Device, public std::enable_shared_from_this<HostDevice> {
 public:
  HostDevice(DeviceInfo info, MakeHostEngine make_engine, FindRow find_row)
      : info_(std::move(info)), make_engine_(std::move(make_engine)), find_row_(find_row) {}

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }

  Memory allocate(std::size_t bytes) override {
    static constexpr std::align_val_t alignment{arena_alignment};
    auto* memory = static_cast<std::byte*>(::operator new(bytes, alignment, std::nothrow));
    if (memory == nullptr) fail(Fault::out_of_memory, "{}: cannot allocate {} MiB", info_.id, bytes >> 20);
    allocated_ += bytes;
    return {memory, [self = shared_from_this(), bytes](std::byte* address) {
              ::operator delete(address, alignment);
              self->allocated_ -= bytes;
            }};
  }
  Memory allocate_staging(std::size_t bytes) override { return allocate(bytes); }
  [[nodiscard]] std::size_t allocated_bytes() const override { return allocated_; }

  Memory import_memory(const ExternalMemory& /*memory*/) override {
    fail(Fault::unsupported, "{} cannot import a GPU's memory", info_.id);
  }
  std::unique_ptr<Semaphore> import_semaphore(SemaphoreHandleType /*type*/,
                                              std::intptr_t /*handle*/) override {
    fail(Fault::unsupported, "{} cannot import a GPU's semaphore", info_.id);
  }

  std::unique_ptr<Queue> make_queue() override { return std::make_unique<HostQueue>(find_row_); }
  std::unique_ptr<Timestamp> make_timestamp() override { return std::make_unique<HostTimestamp>(); }
  std::shared_ptr<const Weights> load(const std::shared_ptr<const Model>& model) override {
    return std::make_shared<HostWeights>(shared_from_this(), make_engine_(model, *this), model->topology);
  }

 private:
  DeviceInfo info_;
  MakeHostEngine make_engine_;
  FindRow find_row_;
  std::atomic<std::size_t> allocated_ = 0;
};

}  // namespace

std::shared_ptr<Device> make_host_device(DeviceInfo info, MakeHostEngine make_engine, FindRow find_row) {
  return std::make_shared<HostDevice>(std::move(info), std::move(make_engine), find_row);
}

}  // namespace relume
