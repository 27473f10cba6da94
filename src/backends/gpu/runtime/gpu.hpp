#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backends/gpu/wave/workgroup.hpp"
#include "plan/device.hpp"

// What the launcher needs from a GPU, whichever driver is behind it.
namespace relume::gpu {

// Which kernel of the network is wanted. HIP and CUDA have it under its name; Vulkan compiles it from the
// rest.
struct KernelForm {
  std::string name;
  int dynamic_shared_bytes = 0;
  std::string_view source;  // "dense"
  int channels = 0;         // that a tile's teams compute together, where the source leaves that open
  Entry entry = Entry::plain;
  Exit exit = Exit::plain;
  Shape shape;
  int threads_per_tile = 0;
};

struct Kernel {
  void* function = nullptr;
  const char* name = "";  // for messages
  int dynamic_shared_bytes = 0;
};

// Every kernel takes one struct by value.
struct Launch {
  Kernel kernel;
  Size groups;
  int threads;
  const void* arguments;
  std::size_t argument_bytes;
  // The kernel waits for its predecessor by itself, so it may start early. Only Hopper's kernels do.
  bool starts_early = false;
  bool paired = false;  // each column of the grid is a cluster of two
};

// Launches that any queue can send with one call.
class Graph {
 public:
  virtual ~Graph() = default;
  // Other grids and arguments for the same kernels, from the next launch on. False if the driver declines.
  [[nodiscard]] virtual bool update(std::span<const Launch> launches) = 0;
};

// What a GPU's Commands also are.
class Launcher {
 public:
  virtual ~Launcher() = default;
  virtual void launch(const Launch& launch) = 0;
  virtual void launch(const Graph& graph) = 0;
};

class GpuQueue : public Queue, public Launcher {};

// A device whose queues are GpuQueues.
class Gpu : public Device {
 public:
  [[nodiscard]] virtual Family family() const = 0;
  [[nodiscard]] virtual std::vector<Kernel> find_kernels(std::span<const KernelForm> forms) = 0;
  // Null where the driver has no graphs that pay.
  [[nodiscard]] virtual std::unique_ptr<Graph> make_graph(std::span<const Launch> launches) = 0;
};

}  // namespace relume::gpu
