#include "pass/context.hpp"

namespace relume::pass {

std::shared_ptr<const Weights> Context::weights_of(const std::shared_ptr<const Model>& model) {
  const std::lock_guard lock(loaded_mutex_);
  std::erase_if(loaded_, [](const Loaded& entry) { return entry.weights.expired(); });
  for (const Loaded& entry : loaded_) {
    if (auto weights = entry.weights.lock(); weights && entry.model.lock() == model) return weights;
  }
  auto weights = device_->load(model);
  loaded_.push_back({model, weights});
  return weights;
}

void Reservation::reserve(Device& device, std::size_t bytes, Kind kind) {
  if (bytes <= bytes_) return;
  release();  // first, so that the old and the new are not held together
  memory_ = kind == Kind::staging ? device.allocate_staging(bytes) : device.allocate(bytes);
  bytes_ = bytes;
}

}  // namespace relume::pass
