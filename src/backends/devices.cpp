#include "backends/devices.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <functional>
#include <optional>

#include "backends/cpu/cpu.hpp"
#include "backends/gpu/launch/weights.hpp"
#include "backends/gpu/runtime/discovery.hpp"
#include "backends/gpu/runtime/open.hpp"
#include "backends/reference/reference.hpp"
#include "backends/vulkan/discovery.hpp"
#include "base/error.hpp"
#include "base/files.hpp"

namespace relume {
namespace {

std::shared_ptr<Device> open_gpu(const DeviceInfo& info) { return gpu::open_gpu(info, gpu::load_weights); }

// docs/api.md has the same table.
constexpr auto backends = std::to_array<Backend>({
    {"hip", "HIP", true, 0x1002, [] { return gpu::list_gpus(gpu::Api::hip); }, open_gpu},
    {"cuda", "CUDA", true, 0x10DE, [] { return gpu::list_gpus(gpu::Api::cuda); }, open_gpu},
    {"vulkan", "Vulkan", true, 0, vulkan::compute::list_devices, vulkan::compute::open_device},
    {"cpu", "CPU", false, 0, [] { return DeviceList{{cpu_device_info()}}; },
     [](const DeviceInfo&) { return make_cpu_device(); }},
    {"reference", "Reference", false, 0, [] { return DeviceList{{reference_device_info()}}; },
     [](const DeviceInfo&) { return make_reference_device(); }},
});

struct Request {
  const Backend& backend;
  std::optional<int> index;  // without one, the best device
};

Request parse_name(std::string_view name) {
  for (const Backend& backend : backends) {
    if (name == backend.name) return {backend};
    if (!backend.is_gpu || name.substr(0, name.find(':')) != backend.name) continue;
    const std::string_view number = name.substr(name.find(':') + 1);
    int index = 0;
    const auto [end, error] = std::from_chars(number.begin(), number.end(), index);
    if (error == std::errc{} && end == number.end() && !number.starts_with('-')) return {backend, index};
  }
  fail(Fault::invalid_argument, "'{}' is no device; use {}", printable(name), device_names());
}

std::shared_ptr<Device> open(const DeviceInfo& device) {
  if (!device.unusable.empty()) fail(Fault::no_device, "{}: {}", device.id, device.unusable);
  return parse_name(device.id).backend.open(device);
}

// Lower is better. With an integrated Radeon beside a card, the card is often not device 0.
int rank(const DeviceInfo& device) {
  return !device.unusable.empty() ? 3 : device.is_software ? 2 : device.integrated ? 1 : 0;
}

std::shared_ptr<Device> open_named(std::string_view name) {
  const Request request = parse_name(name);
  const DeviceList found = request.backend.list();
  if (found.devices.empty()) fail(Fault::no_device, "{}: {}", name, found.why_empty);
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

// Leaves out drivers that run on the CPU: the CPU's own back end is far faster.
DeviceList real_gpus_of(const Backend& backend) {
  DeviceList found = backend.is_gpu ? backend.list() : DeviceList{};
  if (std::erase_if(found.devices, std::mem_fn(&DeviceInfo::is_software)) > 0)
    found.why_empty = "only a software driver";
  return found;
}

// `why_empty` has the reason of each back end that finds none.
DeviceList list_gpus() {
  DeviceList gpus;
  for (const Backend& backend : backends) {
    if (!backend.is_gpu) continue;
    const DeviceList found = real_gpus_of(backend);
    if (found.devices.empty())
      add_cause(gpus.why_empty, fmt::format("{}: {}", backend.name, found.why_empty));
    gpus.devices.insert(gpus.devices.end(), found.devices.begin(), found.devices.end());
  }
  return gpus;
}

// A driver is loaded only if those before it had no card.
std::shared_ptr<Device> open_best() {
  for (const bool integrated : {false, true}) {
    for (const Backend& backend : backends) {
      for (const DeviceInfo& gpu : real_gpus_of(backend).devices) {
        try {
          if (gpu.integrated == integrated) return open(gpu);
        } catch (const Failure&) {
          continue;  // the caller sees what was chosen, and opening this one by name gives the cause
        }
      }
    }
  }
  return open_named("cpu");
}

}  // namespace

std::span<const Backend> all_backends() { return backends; }

std::string device_names() {
  std::string names = "auto";
  for (const Backend& backend : backends) {
    const char* separator = &backend == &backends.back() ? " or " : ", ";
    names += fmt::format("{}{}{}", separator, backend.name, backend.is_gpu ? "[:N]" : "");
  }
  return names;
}

const Backend& backend_named(std::string_view name) {
  const Request request = parse_name(name);
  if (request.index)
    fail(Fault::invalid_argument, "'{}' is a device; its back end is {}", name, request.backend.name);
  return request.backend;
}

void check_device_name(std::string_view name) {
  if (name != "auto") parse_name(name);
}

std::vector<DeviceInfo> list_devices() {
  std::vector<DeviceInfo> devices;
  for (const Backend& backend : backends)
    std::ranges::move(backend.list().devices, std::back_inserter(devices));
  std::stable_partition(devices.begin(), devices.end() - 1,
                        std::not_fn(std::mem_fn(&DeviceInfo::is_software)));
  return devices;
}

std::string why_no_gpu() {
  const DeviceList gpus = list_gpus();
  return gpus.devices.empty() ? gpus.why_empty : "";
}

std::shared_ptr<Device> open_device(std::string_view name) {
  return name == "auto" ? open_best() : open_named(name);
}

std::shared_ptr<Device> open_matching_device(const DeviceIdentity& identity) {
  auto [gpus, causes] = list_gpus();
  std::ranges::stable_partition(gpus, [](const DeviceInfo& gpu) { return gpu.unusable.empty(); });
  for (const DeviceInfo& gpu : gpus) {
    if (identity.luid && gpu.luid == identity.luid) return open(gpu);
  }
  for (const DeviceInfo& gpu : gpus) {
    if (identity.uuid && gpu.uuid == identity.uuid) return open(gpu);
  }
  for (const DeviceInfo& gpu : gpus) {
    const std::string& address = identity.pci_address;
    if (!address.empty() && boost::iequals(address, gpu.pci_address, std::locale::classic()))
      return open(gpu);
  }
  for (const DeviceInfo& gpu : gpus) add_cause(causes, fmt::format("{} is another, {}", gpu.id, gpu.name));
  fail(Fault::no_device, "no GPU has the LUID, UUID or PCI address that was asked for ({})", causes);
}

}  // namespace relume
