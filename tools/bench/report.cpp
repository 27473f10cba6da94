#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "bench/bench.hpp"

namespace relume::bench {
namespace {

std::string text_of(Size size) { return fmt::format("{}x{}", size.width, size.height); }

double rounded(double value) { return std::round(value * 1e4) / 1e4; }

std::string step_table(const Result& result) {
  const std::optional<Peak> peak = peak_of(result.device.name);
  std::string table = fmt::format("\n{:<9} {:>11} {:>8} {:>10} {:>8} {:>8} {:>9}\n", "step", "grid",
                                  "channels", "ms", "GMAC", "MB", "floor ms");
  const auto add_row = [&](const StepTime& step, double floor_ms) {
    table += fmt::format("{:<9} {:>11} {:>8} {:>10.4f} {:>8.2f} {:>8.1f} {:>9}\n", step.name,
                         step.grid.area() > 0 ? text_of(step.grid) : "",
                         step.channels > 0 ? std::to_string(step.channels) : "", step.median_ms,
                         step.cost.multiply_adds / 1e9, step.cost.bytes / 1e6,
                         peak ? fmt::format("{:.4f}", floor_ms) : "-");
  };
  StepTime total{"sum"};
  double total_floor_ms = 0;
  for (const StepTime& step : result.steps) {
    const double floor_ms = peak ? peak->floor_ms(step.cost) : 0;
    add_row(step, floor_ms);
    total.median_ms += step.median_ms;
    total.cost = {total.cost.multiply_adds + step.cost.multiply_adds, total.cost.bytes + step.cost.bytes};
    total_floor_ms += floor_ms;
  }
  add_row(total, total_floor_ms);
  if (!peak) return table + "No floor: this device's peak rates are not known.\n";
  return table +
         fmt::format("A floor is the longer of the products at {} TFLOP/s and the bytes at {} GB/s.\n",
                     peak->teraflops, peak->gigabytes_per_second);
}

}  // namespace

std::string as_text(const Result& result) {
  std::string text = fmt::format(
      "device              {} ({}, {})\n"
      "topology            {}\n"
      "size                {}, the network's {}\n"
      "frames              {}\n"
      "median_ms           {:.3f}\n"
      "p99_ms              {:.3f}\n"
      "network_ms          {:.3f}\n"
      "outside_network_ms  {:.3f}\n"
      "wall_ms             {:.3f}\n"
      "device_mib          {:.1f}\n",
      result.device.id, printable(result.device.name), result.device.architecture, result.topology,
      text_of(result.size), text_of(result.model_size), result.frames, result.median_ms, result.p99_ms,
      result.network_ms, result.outside_network_ms, result.wall_ms, result.device_mib);
  return result.steps.empty() ? text : text + step_table(result);
}

std::string as_json(const Result& result) {
  using Json = nlohmann::ordered_json;
  Json json{{"device", result.device.id},
            {"device_name", result.device.name},
            {"architecture", result.device.architecture},
            {"topology", result.topology},
            {"size", text_of(result.size)},
            {"model_size", text_of(result.model_size)},
            {"frames", result.frames},
            {"median_ms", rounded(result.median_ms)},
            {"p99_ms", rounded(result.p99_ms)},
            {"network_ms", rounded(result.network_ms)},
            {"outside_network_ms", rounded(result.outside_network_ms)},
            {"wall_ms", rounded(result.wall_ms)},
            {"device_mib", rounded(result.device_mib)}};
  const std::optional<Peak> peak = peak_of(result.device.name);
  for (const StepTime& step : result.steps) {
    json["steps"].push_back({{"name", step.name},
                             {"grid", text_of(step.grid)},
                             {"channels", step.channels},
                             {"ms", rounded(step.median_ms)},
                             {"multiply_adds", std::llround(step.cost.multiply_adds)},
                             {"bytes", std::llround(step.cost.bytes)},
                             {"floor_ms", peak ? Json(rounded(peak->floor_ms(step.cost))) : Json()}});
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace relume::bench
