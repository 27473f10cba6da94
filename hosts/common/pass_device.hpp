// The device that the pass runs on, chosen by the settings and the game's GPU.
#pragma once

#include <functional>
#include <relume/relume.hpp>

#include "common/log.hpp"
#include "common/settings.hpp"

namespace relume::hosts {

struct GameGpu {
  relume_device_identity identity{};
  std::uint32_t vendor = 0;  // its PCI number; 0 where other mods may have falsified it
  // Optional: gives the game's own device, for a host that can record into it. Throws why not.
  std::function<api::Device()> adopt;
  bool prefers_runtime = false;    // CUDA or HIP, if there is one, to that
  bool adopted_can_dump = true;    // not where a frame would wait on the queue that its job needs
  bool host_applies_async = true;  // or else the pass does
};

struct PassDevice {
  // Slow. "auto" is the game's own GPU and never another, nor the CPU. A failure is logged and thrown.
  PassDevice(const Settings& settings, const GameGpu& game_gpu, Log& log);

  bool is_adopted = false;
  bool host_applies_async;
  api::Device device;
  std::string name;
  std::string why_copies;  // empty if the host should try to share memory with it
};

}  // namespace relume::hosts
