#pragma once

#include <memory>

#include "backends/gpu/runtime/context.hpp"

namespace relume::gpu {

// A queue on a stream of its own, which does not wait for the application's default stream.
std::unique_ptr<GpuQueue> make_stream_queue(std::shared_ptr<Context> context, Family family);

}  // namespace relume::gpu
