#pragma once

#include "backends/gpu/kernels/arguments.hpp"
#include "backends/gpu/runtime/gpu.hpp"

namespace relume::vulkan::compute {

inline constexpr int most_groups = 65535;  // along one axis

// A launch, or the last `groups.width` of its windows before `arguments.work.tiles`.
struct Dispatch {
  void* pipeline;
  gpu::NetworkArguments arguments;
  Size groups;
  bool waits = true;  // for all before it
};

Dispatch whole(const gpu::Launch& launch);

// On NVIDIA a window of 256 channels fills a multiprocessor, and so do two of 128. Such a block runs in
// rounds, and most of the chip would idle in its last. But by then the top of the map is done, and the next
// block can start there.
class Schedule final : public gpu::Graph {
 public:
  Schedule(std::span<const gpu::Launch> launches, int multiprocessors);

  // Allocates nothing for as many launches as before.
  bool update(std::span<const gpu::Launch> launches) override;

  [[nodiscard]] std::span<const Dispatch> dispatches() const { return dispatches_; }

 private:
  void add_windows(Dispatch launch, int first, int end, bool waits);

  int multiprocessors_;
  std::vector<Dispatch> dispatches_;
};

std::span<const Dispatch> dispatches_of(const gpu::Graph& graph);

}  // namespace relume::vulkan::compute
