#pragma once

#include <functional>

#include "plan/device.hpp"

namespace relume::test {

// A device that misreads the weights in a given way. It shows that a check can fail.
class FaultyDevice final : public Device {
 public:
  using Mistake = std::function<void(const Block&, BlockWeights&)>;

  FaultyDevice(Device& inner, Mistake mistake) : inner_(inner), mistake_(std::move(mistake)) {}

  std::shared_ptr<const Weights> load(const std::shared_ptr<const Model>& model) override {
    const auto misread = std::make_shared<Model>(*model);
    for (const Block& block : model->topology.blocks()) mistake_(block, misread->blocks[block.number]);
    return inner_.load(misread);
  }

  [[nodiscard]] const DeviceInfo& info() const override { return inner_.info(); }
  Memory allocate(std::size_t bytes) override { return inner_.allocate(bytes); }
  Memory allocate_staging(std::size_t bytes) override { return inner_.allocate_staging(bytes); }
  [[nodiscard]] std::size_t allocated_bytes() const override { return inner_.allocated_bytes(); }
  Memory import_memory(const ExternalMemory& memory) override { return inner_.import_memory(memory); }
  std::unique_ptr<Semaphore> import_semaphore(SemaphoreHandleType type, std::intptr_t handle) override {
    return inner_.import_semaphore(type, handle);
  }
  std::unique_ptr<Queue> make_queue() override { return inner_.make_queue(); }
  std::unique_ptr<Timestamp> make_timestamp() override { return inner_.make_timestamp(); }

 private:
  Device& inner_;
  Mistake mistake_;
};

}  // namespace relume::test
