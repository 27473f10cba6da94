#include "common/pass_device.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "common/dlssnr_on_amd_lines.hpp"
#include "common/text.hpp"

namespace relume::hosts {
namespace {

bool is_same_gpu(const relume_device_info& device, const relume_device_identity& game_gpu) {
  const auto match = [](const auto& ours, const auto& theirs) {
    return std::ranges::equal(ours, theirs) && std::ranges::any_of(ours, [](auto byte) { return byte != 0; });
  };
  const relume_device_identity& own = device.identity;
  return match(own.luid, game_gpu.luid) || match(own.uuid, game_gpu.uuid) ||
         (own.pci_address[0] != 0 && lower_case(own.pci_address) == lower_case(game_gpu.pci_address));
}

void log_gpus(const char* runtime, const std::vector<relume_device_info>& gpus, Log& log) {
  for (std::size_t index = 0; index < gpus.size(); ++index) {
    const relume_device_info& gpu = gpus[index];
    if (index == 0) log.once(lines::runtime, runtime, gpus.size(), gpu.driver_version, gpu.runtime_version);
    log.once(lines::gpu, runtime, index, gpu.name, gpu.architecture, gpu.compute_units,
             gpu.memory_bytes >> 20, gpu.driver_version, gpu.runtime_version);
    if (gpu.unusable[0] != 0) {
      log.once(lines::unsupported_gpu, gpu.architecture, gpu.unusable);
    } else if (std::string_view(gpu.architecture).starts_with("gfx11")) {
      log.once(lines::rdna3, gpu.architecture);
    }
  }
}

// A runtime brings its own compiler into the game, so none is loaded that cannot be the one.
bool may_serve(const relume_backend_info& backend, const std::string& device, const GameGpu& game_gpu) {
  if (backend.is_gpu == 0) return false;
  if (device != "auto") return device.substr(0, device.find(':')) == backend.name;
  if (backend.pci_vendor == 0) return !game_gpu.adopt;  // Vulkan, on a device of our own
  return game_gpu.vendor == 0 || backend.pci_vendor == game_gpu.vendor;
}

// `blamed` takes the title of the back end that a failure is due to.
api::Device open_runtime(const Settings& settings, const GameGpu& game_gpu, Log& log, std::string& blamed) {
  const std::string& runtime = settings.hip_runtime;
  api::check(relume_set_hip_runtime(runtime.empty() ? nullptr : runtime.c_str()));
  std::string causes;
  for (const relume_backend_info& backend : api::list_backends()) {
    if (!may_serve(backend, settings.device, game_gpu)) continue;
    const std::vector<relume_device_info> gpus = api::Device::list(backend.name);
    if (gpus.empty()) causes += fmt::format("; {}", relume_last_message());
    if (blamed.empty() || (!gpus.empty() && backend.pci_vendor != 0)) blamed = backend.title;
    log_gpus(backend.title, gpus, log);
    for (const relume_device_info& gpu : gpus) {
      if (settings.device != "auto" || !is_same_gpu(gpu, game_gpu.identity)) {
        causes += fmt::format("; {} is another, {}", gpu.id, gpu.name);
        continue;
      }
      try {
        api::Device device(gpu.id);
        if (backend.pci_vendor == 0) log.line("the pass runs through Vulkan{}", causes);
        return device;
      } catch (const api::Error& error) {
        causes += fmt::format("; {}", error.what());
      }
    }
  }
  if (settings.device != "auto") return api::Device(settings.device);
  fail(Fault::no_device, "no GPU that the pass can use is the game's{}",
       blamed.empty() ? fmt::format(", whose vendor is {:#x}", game_gpu.vendor) : causes);
}

enum class Way { adoption, runtime };

std::vector<Way> ways_to_try(const Settings& settings, const GameGpu& game_gpu) {
  if (game_gpu.adopt && settings.device == "vulkan") return {Way::adoption};
  if (!game_gpu.adopt || settings.device != "auto") return {Way::runtime};
  // An async job runs beside the game's frames, which it cannot on the game's own queue.
  if (game_gpu.prefers_runtime || settings.mode == RELUME_MODE_ASYNC) return {Way::runtime, Way::adoption};
  return {Way::adoption, Way::runtime};
}

}  // namespace

PassDevice::PassDevice(const Settings& settings, const GameGpu& game_gpu, Log& log)
    : host_applies_async(game_gpu.host_applies_async) {
  std::string blamed, causes;
  for (const Way way : ways_to_try(settings, game_gpu)) {
    try {
      is_adopted = way == Way::adoption;
      device = is_adopted ? game_gpu.adopt() : open_runtime(settings, game_gpu, log, blamed);
      break;
    } catch (const std::exception& error) {
      causes += fmt::format("{}{}{}", causes.empty() ? "" : "; ", is_adopted ? "vulkan: " : "", error.what());
    }
  }
  if (!device) {
    log.line(lines::no_usable_device, blamed.empty() ? "GPU" : blamed, causes);
    fail(Fault::no_device, "{}", causes);
  }
  if (!causes.empty()) log.line("not the first choice of device: {}", causes);
  name = device.info().name;
  if (!is_same_gpu(device.info(), game_gpu.identity)) why_copies = "the pass is not on the program's GPU";
  if (is_adopted) why_copies = "on the program's own device, dumps and async jobs go through host memory";
  if (!settings.zero_copy) why_copies = "ZeroCopy is off";
}

}  // namespace relume::hosts
