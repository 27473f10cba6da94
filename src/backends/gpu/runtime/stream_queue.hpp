#pragma once

#include <memory>

#include "backends/gpu/runtime/context.hpp"

namespace relume::gpu {

// A queue on a stream of its own, which does not wait for the application's default stream.
std::unique_ptr<CallersCommands> make_callers_stream(std::shared_ptr<Context> context, Family family);
std::unique_ptr<GpuQueue> make_stream_queue(std::shared_ptr<Context> context, Family family);
std::unique_ptr<Timestamp> make_stream_timestamp(std::shared_ptr<Context> context);
std::unique_ptr<Graph> make_cuda_graph(const std::shared_ptr<Context>& context, Family family,
                                       std::span<const Launch> launches);

}  // namespace relume::gpu
