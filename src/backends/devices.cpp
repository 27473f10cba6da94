#include "backends/devices.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>
#include <tuple>

#include "backends/cpu/cpu.hpp"
#include "backends/gpu/launch/weights.hpp"
#include "backends/gpu/runtime/discovery.hpp"
#include "backends/gpu/runtime/open.hpp"
#include "backends/reference/reference.hpp"
#include "base/error.hpp"
#include "base/files.hpp"

namespace relume {
namespace {

struct Request {
  Backend backend;
  std::optional<int> index;  // without one, the best device
};

Request parse_name(std::string_view name) {
  if (name == "cpu") return {Backend::cpu};
  if (name == "reference") return {Backend::reference};
  const std::string_view family = name.substr(0, name.find(':'));
  if (family == "cuda" || family == "hip") {
    Request request{family == "cuda" ? Backend::cuda : Backend::hip};
    if (family == name) return request;
    const std::string_view number = name.substr(family.size() + 1);
    const auto [end, error] = std::from_chars(number.begin(), number.end(), request.index.emplace());
    if (error == std::errc{} && end == number.end() && !number.starts_with('-')) return request;
  }
  fail(Fault::invalid_argument, "'{}' is no device; use auto, cpu, reference, cuda[:N] or hip[:N]",
       printable(name));
}

// What one back end finds on this machine.
struct Survey {
  std::vector<DeviceInfo> devices;
  std::string why_none;
};

Survey survey(Backend backend) {
  switch (backend) {
    case Backend::cpu: return {{cpu_device_info()}};
    case Backend::cuda:
    case Backend::hip: {
      gpu::GpuList list = gpu::list_gpus(backend);
      return {std::move(list.devices), std::move(list.why_empty)};
    }
    case Backend::reference: return {{reference_device_info()}};
    default: return {{}, "this build has no such back end"};
  }
}

std::shared_ptr<Device> open(const DeviceInfo& device) {
  if (!device.unusable.empty()) fail(Fault::no_device, "{}: {}", device.id, device.unusable);
  switch (device.backend) {
    case Backend::cpu: return make_cpu_device();
    case Backend::cuda:
    case Backend::hip: return gpu::open_gpu(device, gpu::load_weights);
    case Backend::reference: return make_reference_device();
    default: fail(Fault::no_device, "{}: this build has no such back end", device.id);
  }
}

// Lower is better. With an integrated Radeon beside a card, the card is often not device 0.
int rank(const DeviceInfo& device) { return (device.unusable.empty() ? 0 : 2) + (device.integrated ? 1 : 0); }

std::shared_ptr<Device> open_named(std::string_view name) {
  const Request request = parse_name(name);
  const Survey found = survey(request.backend);
  if (found.devices.empty()) fail(Fault::no_device, "{}: {}", name, found.why_none);
  if (!request.index) return open(*std::ranges::min_element(found.devices, {}, rank));
  const auto device = std::ranges::find(found.devices, *request.index, &DeviceInfo::index);
  if (device == found.devices.end()) {
    fail(Fault::no_device, "{}: no such device; the last one is {}", name, found.devices.back().id);
  }
  return open(*device);
}

void add_cause(std::string& causes, std::string_view cause) {
  causes.append(causes.empty() ? "" : "; ").append(cause);
}

std::vector<DeviceInfo> survey_gpus(std::string& causes) {
  std::vector<DeviceInfo> gpus;
  for (const Backend backend : {Backend::hip, Backend::cuda}) {
    const Survey found = survey(backend);
    if (found.devices.empty()) {
      add_cause(causes, fmt::format("{}: {}", backend == Backend::hip ? "hip" : "cuda", found.why_none));
    }
    gpus.insert(gpus.end(), found.devices.begin(), found.devices.end());
  }
  return gpus;
}

std::shared_ptr<Device> open_best(Fallback fallback) {
  std::string causes;
  std::vector<DeviceInfo> gpus = survey_gpus(causes);
  std::ranges::sort(gpus, {}, [](const DeviceInfo& gpu) {
    return std::tuple(rank(gpu), gpu.backend != Backend::hip, gpu.index);
  });
  for (const DeviceInfo& gpu : gpus) {
    try {
      return open(gpu);
    } catch (const Failure& failure) {
      add_cause(causes, failure.what());
    }
  }
  if (fallback == Fallback::gpu_only) fail(Fault::no_device, "no usable GPU ({})", causes);
  return open_named("cpu");
}

bool same_address(std::string_view left, std::string_view right) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  return !left.empty() && std::ranges::equal(left, right, {}, lower, lower);
}

}  // namespace

std::vector<DeviceInfo> list_devices() {
  std::vector<DeviceInfo> devices;
  for (const Backend backend : {Backend::hip, Backend::cuda, Backend::cpu, Backend::reference}) {
    const Survey found = survey(backend);
    devices.insert(devices.end(), found.devices.begin(), found.devices.end());
  }
  return devices;
}

std::string why_no_gpu() {
  std::string causes;
  return survey_gpus(causes).empty() ? causes : "";
}

std::shared_ptr<Device> open_device(std::string_view name, Fallback fallback) {
  return name == "auto" ? open_best(fallback) : open_named(name);
}

std::shared_ptr<Device> open_matching_device(const DeviceIdentity& identity) {
  std::string causes;
  const std::vector<DeviceInfo> gpus = survey_gpus(causes);
  for (const DeviceInfo& gpu : gpus) {
    if (identity.luid && gpu.luid == identity.luid) return open(gpu);
  }
  for (const DeviceInfo& gpu : gpus) {
    if (identity.uuid && gpu.uuid == identity.uuid) return open(gpu);
  }
  for (const DeviceInfo& gpu : gpus) {
    if (same_address(identity.pci_address, gpu.pci_address)) return open(gpu);
  }
  for (const DeviceInfo& gpu : gpus) add_cause(causes, fmt::format("{} is another, {}", gpu.id, gpu.name));
  fail(Fault::no_device, "no GPU has the LUID, UUID or PCI address that was asked for ({})", causes);
}

}  // namespace relume
