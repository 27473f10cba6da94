#include "jobs/context.hpp"

namespace relume::jobs {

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

}  // namespace relume::jobs
