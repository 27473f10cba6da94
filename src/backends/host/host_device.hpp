#pragma once

#include <functional>
#include <memory>

#include "plan/device.hpp"

// What the reference and the CPU back end share: everything but the network's arithmetic.
namespace relume {

class HostEngine {
 public:
  virtual ~HostEngine() = default;
  [[nodiscard]] virtual std::size_t scratch_bytes(const Step& step) const = 0;
  // Tensors lie in the arena as [y][x][channel]. Several networks may call this at once.
  virtual void run(const Step& step, std::byte* arena) const = 0;
};

// Weights that the engine repacks go into memory from the device, so that they are counted.
using MakeHostEngine =
    std::function<std::unique_ptr<HostEngine>(const std::shared_ptr<const Model>&, Device&)>;

using RunRow = decltype(StageCall::run_row);
using FindRow = RunRow (*)(std::string_view kernel);

// `find_row` may offer other code for a frame stage.
std::shared_ptr<Device> make_host_device(DeviceInfo info, MakeHostEngine make_engine,
                                         FindRow find_row = nullptr);

}  // namespace relume
