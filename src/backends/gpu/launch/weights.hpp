#pragma once

#include <memory>

#include "backends/gpu/runtime/gpu.hpp"
#include "model/model.hpp"

namespace relume::gpu {

// Repacks a model for the GPU's family and uploads it.
std::shared_ptr<const Weights> load_weights(std::shared_ptr<Gpu> gpu, const Model& model);

}  // namespace relume::gpu
