#include "backends/devices.hpp"

#include <algorithm>
#include <charconv>

#include "backends/reference/reference.hpp"
#include "base/error.hpp"
#include "base/files.hpp"

namespace relume {
namespace {

struct Request {
  Backend backend;
  int index = 0;
};

Request parse_name(std::string_view name) {
  if (name == "cpu") return {Backend::cpu};
  if (name == "reference") return {Backend::reference};
  const std::string_view family = name.substr(0, name.find(':'));
  if (family == "cuda" || family == "hip") {
    Request request{family == "cuda" ? Backend::cuda : Backend::hip};
    if (family == name) return request;
    const std::string_view number = name.substr(family.size() + 1);
    const auto [end, error] = std::from_chars(number.begin(), number.end(), request.index);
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
    case Backend::reference: return {{reference_device_info()}};
    default: return {{}, "this build has no such back end"};
  }
}

std::shared_ptr<Device> open(const DeviceInfo& device) {
  if (!device.unusable.empty()) fail(Fault::no_device, "{}: {}", device.id, device.unusable);
  switch (device.backend) {
    case Backend::reference: return make_reference_device();
    default: fail(Fault::no_device, "{}: this build has no such back end", device.id);
  }
}

std::shared_ptr<Device> open_named(std::string_view name) {
  const Request request = parse_name(name);
  const Survey found = survey(request.backend);
  if (found.devices.empty()) fail(Fault::no_device, "{}: {}", name, found.why_none);
  const auto device = std::ranges::find(found.devices, request.index, &DeviceInfo::index);
  if (device == found.devices.end()) {
    fail(Fault::no_device, "{}: no such device; the last one is {}", name, found.devices.back().id);
  }
  return open(*device);
}

std::shared_ptr<Device> open_best(Fallback fallback) {
  std::vector<DeviceInfo> gpus;
  std::string causes;
  const auto note = [&](std::string_view cause) { causes.append(causes.empty() ? "" : "; ").append(cause); };
  for (const Backend backend : {Backend::hip, Backend::cuda}) {
    const Survey found = survey(backend);
    if (found.devices.empty()) {
      note(fmt::format("{}: {}", backend == Backend::hip ? "hip" : "cuda", found.why_none));
    }
    gpus.insert(gpus.end(), found.devices.begin(), found.devices.end());
  }
  std::ranges::stable_sort(gpus, {}, &DeviceInfo::integrated);
  for (const DeviceInfo& gpu : gpus) {
    try {
      return open(gpu);
    } catch (const Failure& failure) {
      note(failure.what());
    }
  }
  if (fallback == Fallback::gpu_only) fail(Fault::no_device, "no usable GPU ({})", causes);
  return open_named("cpu");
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

std::shared_ptr<Device> open_device(std::string_view name, Fallback fallback) {
  return name == "auto" ? open_best(fallback) : open_named(name);
}

}  // namespace relume
