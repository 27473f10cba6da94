#include "common/pass_device.hpp"

#include "common/engine.hpp"

namespace relume::hosts {

PassDevice::PassDevice(const Settings& settings, const GameGpu& game_gpu, Log& log)
    : device(open_device(settings, game_gpu.identity, log)), name(device.info().name) {
  if (!is_same_gpu(device.info(), game_gpu.identity)) why_copies = "the pass is not on the program's GPU";
  if (!settings.zero_copy) why_copies = "ZeroCopy is off";
}

}  // namespace relume::hosts
