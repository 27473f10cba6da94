#pragma once

#include "common/pass_device.hpp"
#include "windows/d3d12/recorder.hpp"

namespace relume::d3d12 {

// How the game's GPU and the pass's device work together. Found by trying, before the first frame.
struct Interop {
  // Slow. What fails is logged and done without; only a GPU that runs no shader is thrown.
  Interop(ComPtr<ID3D12Device> device, std::shared_ptr<const hosts::PassDevice> pass_device, hosts::Log& log);

  // Null unless the two share memory.
  [[nodiscard]] const api::Device* importer() const { return shares_memory ? &pass_device->device : nullptr; }

  [[nodiscard]] Wait wait_of(Milliseconds length, int slices) const {
    return {slices, static_cast<std::uint32_t>(polls_per_millisecond * length.count() / slices) + 1};
  }

  ComPtr<ID3D12Device> device;
  std::shared_ptr<const hosts::PassDevice> pass_device;
  Shaders shaders;
  bool shares_memory = false;
  bool can_wait = false;  // a flag gets through to a running command list
  double polls_per_millisecond = 0;
};

}  // namespace relume::d3d12
