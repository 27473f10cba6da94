#include "inspect/report.hpp"

#include <fmt/ranges.h>

#include <array>
#include <nlohmann/json.hpp>

#include "inspect/model.hpp"

namespace relume {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json to_json(const DeviceInfo& device) {
  return {{"id", device.id},
          {"backend", device.id.substr(0, device.id.find(':'))},
          {"name", device.name},
          {"architecture", device.architecture},
          {"compute_units", device.compute_units},
          {"memory_mib", device.memory_bytes >> 20},
          {"integrated", device.integrated},
          {"driver_version", device.driver_version},
          {"runtime_version", device.runtime_version},
          {"pci_address", device.pci_address},
          {"usable", device.unusable.empty()},
          {"problem", device.unusable}};
}

std::string to_text(const Json& value) {
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  return value.is_string() ? printable(value.get<std::string>()) : value.dump();
}

std::string remark_on(const Topology& topology, bool recognised) {
  if (recognised) return "DLSS-NR's weights, as in builds 310.8.0 and 310.9.16";
  if (topology == Topology::small())
    return "unrecognised weights; the small network's schedule is unverified";
  return topology == Topology::full() ? "unrecognised weights; they are used as they are" : "";
}

}  // namespace

std::string describe(const DeviceInfo& device) {
  std::string text = device.name;
  if (!device.architecture.empty()) text += fmt::format(" ({})", device.architecture);
  if (device.compute_units > 0)
    text += fmt::format(", {} {}", device.compute_units, device.is_gpu ? "compute units" : "threads");
  if (device.memory_bytes > 0) text += fmt::format(", {} MiB", device.memory_bytes >> 20);
  if (device.integrated) text += ", integrated";
  if (device.is_software) text += ", in software";
  if (device.driver_version != 0) text += fmt::format(", driver {}", device.driver_version);
  if (device.runtime_version != 0) text += fmt::format(", runtime {}", device.runtime_version);
  if (!device.unusable.empty()) text += "; unusable: " + device.unusable;
  return printable(text);
}

std::string report_devices(const std::vector<DeviceInfo>& devices, Style style) {
  Json list = Json::array();
  std::string text;
  for (const DeviceInfo& device : devices) {
    list.push_back(to_json(device));
    text += fmt::format("{:<11}{}\n", device.id, describe(device));
  }
  return style == Style::json ? dump(list) : text;
}

std::string report_model(const std::filesystem::path& path, NetworkChoice choice, Style style) {
  const StoredModel stored = read_model(path, choice);
  const Topology& topology = stored.model.topology;
  const ModelIdentity identity = identify(path, stored);
  Json report{{"container", name_of(stored.container)},
              {"topology", topology.name()},
              {"blocks", topology.blocks().size()},
              {"stages", {{"down", topology.down}, {"bottom", topology.bottom}, {"up", topology.up}}},
              {"parameters", parameter_count(topology)},
              {"sha256", identity.sha256},
              {"recognised", identity.recognised}};
  const auto add = [&](const char* key, const std::string& value) {
    if (!value.empty()) report[key] = value;
  };
  add("remark", remark_on(topology, identity.recognised));
  add("file_sha256", identity.file_sha256);
  add("resource_sha256", identity.resource_sha256);
  add("dll_version", stored.dll_version);
  if (const Form& form = stored.model.form; form.version > 1) {
    report["lanes"] = Form::lanes_names[static_cast<std::size_t>(form.lanes)];
    report["head"] = Form::head_names[static_cast<std::size_t>(form.lanes)];
    add("controls", fmt::format("{}", fmt::join(form.controls, ",")));
    if (form.size.area() > 0) report["size"] = fmt::format("{}x{}", form.size.width, form.size.height);
  }
  for (const char* key : {"name", "description", "licence"}) {
    if (stored.notes.contains(key)) add(key, stored.notes.at(key));
  }
  if (style == Style::json) return dump(report);
  std::string text;
  for (const auto& entry : report.items())
    text += fmt::format("{:<17}{}\n", entry.key(), to_text(entry.value()));
  return text;
}

}  // namespace relume
