#include "backends/reference/reference.hpp"

#include <omp.h>

#include <algorithm>
#include <cstring>
#include <exception>

#include "backends/host/host_device.hpp"
#include "backends/host/processor.hpp"
#include "backends/reference/band.hpp"

namespace relume {
namespace {

std::vector<reference::Band> bands_of(const Step& step) {
  if (step.block.kind == BlockKind::global) return {{0, step.grid.height}};
  std::vector<reference::Band> bands;
  for (int top = -step.block.shift().y; top < step.grid.height; top += window_side) {
    const int first = std::max(top, 0);
    bands.push_back({first, std::min(top + window_side, step.grid.height) - first});
  }
  return bands;
}

class ReferenceEngine final : public HostEngine {
 public:
  ReferenceEngine(std::shared_ptr<const Model> model, ReferenceObserver observer)
      : model_(std::move(model)), observer_(std::move(observer)) {}

  [[nodiscard]] std::size_t scratch_bytes(const Step& /*step*/) const override { return 0; }

  void run(const Step& step, std::byte* arena) const override {
    if (step.pooled) std::memset(arena + step.pooled->offset, 0, step.pooled->bytes());
    const std::vector<reference::Band> bands = bands_of(step);
    const int count = static_cast<int>(bands.size());
    std::exception_ptr failure;
    // With few bands, the threads are better used inside each.
#pragma omp parallel for schedule(dynamic) if (count >= omp_get_max_threads())
    for (int index = 0; index < count; ++index) {
      try {
        reference::run_band(step, model_->blocks[step.block.number], bands[index], arena, observer_);
      } catch (...) {
#pragma omp critical(relume_reference_failure)
        failure = std::current_exception();
      }
    }
    if (failure) std::rethrow_exception(failure);
  }

 private:
  std::shared_ptr<const Model> model_;
  ReferenceObserver observer_;
};

}  // namespace

DeviceInfo reference_device_info() { return describe_processor("reference", "exact"); }

std::shared_ptr<Device> make_reference_device(const ReferenceObserver& observer) {
  return make_host_device(reference_device_info(),
                          [observer](const std::shared_ptr<const Model>& model, Device&) {
                            return std::make_unique<ReferenceEngine>(model, observer);
                          });
}

}  // namespace relume
