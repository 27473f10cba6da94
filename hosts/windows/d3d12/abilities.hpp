#pragma once

#include "common/engine.hpp"
#include "windows/d3d12/recorder.hpp"

namespace relume::d3d12 {

// How the game's GPU and the pass's device can work together. Found by trying, before the first frame.
struct Abilities {
  bool shares_memory = false;
  relume_mode mode = RELUME_MODE_ASYNC;  // the one that was asked for, if it is possible
  double polls_per_millisecond = 0;

  [[nodiscard]] Wait wait_of(Milliseconds length, int slices) const {
    return {slices, static_cast<std::uint32_t>(polls_per_millisecond * length.count() / slices) + 1};
  }
};

relume_device_identity identity_of(ID3D12Device* device);

// Throws if there is no device for the pass. Whatever else fails is logged and done without.
Abilities find_abilities(ID3D12Device* device, const Recorder& recorder, const hosts::Settings& settings,
                         hosts::Log& log);

}  // namespace relume::d3d12
