#pragma once

#include <memory>
#include <string>
#include <vector>

#include "bench/cost.hpp"
#include "plan/device.hpp"

// `relume bench`: the whole pass as a game drives it. Linear RGBA16F colour, RG16F motion and R32F depth are
// on the device; exposure is metered, history is on, and an RGBA16F residual is left on the device.
namespace relume::bench {

struct Request {
  Size size{1920, 1080};
  float model_resolution = 1;
  int frames = 0;  // 0: as many as suit the device
  bool steps = false;
};

struct StepTime {
  std::string name;
  Size grid;
  int channels = 0;  // 0 for a frame stage
  Cost cost;
  double median_ms = 0;
};

// Times are by the device's clock, but for `wall_ms`.
struct Result {
  DeviceInfo device;
  std::string topology;
  Size size;
  Size model_size;
  int frames = 0;
  double median_ms = 0;
  double p99_ms = 0;
  double network_ms = 0;
  double outside_network_ms = 0;
  double wall_ms = 0;     // the median from submit to the end of the wait
  double device_mib = 0;  // weights, arena and history; not the caller's images
  std::vector<StepTime> steps;
};

Result run(const std::shared_ptr<Device>& device, const std::shared_ptr<const Model>& model,
           const Request& request);

std::string as_text(const Result& result);
std::string as_json(const Result& result);

}  // namespace relume::bench
