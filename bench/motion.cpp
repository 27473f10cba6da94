// The time that estimating motion adds to a frame: bench_motion DEVICE FIRST.png SECOND.png
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <relume/relume.hpp>

#include "files/picture_file.hpp"

namespace {

using namespace relume;

// The median of the device's time outside the network, with the two pictures in turn. Motion may be absent.
double time_outside_network(api::Pass& pass, const std::array<files::Picture, 2>& pictures,
                            relume_image motion, int frames) {
  const Size size = pictures[0].size();
  files::Picture result(size, files::Samples::u8);
  std::vector<double> times;
  for (int index = 0; index <= frames; ++index) {
    relume_frame frame = relume_frame_init();
    frame.flags = RELUME_FRAME_ESTIMATE_MOTION;
    frame.motion = motion;
    frame.colour =
        relume_host_image(RELUME_FORMAT_RGBA8, size.width, size.height, pictures[index % 2].row(0));
    frame.result = relume_host_image(RELUME_FORMAT_RGBA8, size.width, size.height, result.row(0));
    const relume_report report = pass.run(frame).report;
    if ((report.flags & RELUME_REPORT_HISTORY) != 0) times.push_back(report.device_ms - report.network_ms);
  }
  if (times.empty()) throw std::runtime_error("the pictures are not of one scene");
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 4) throw std::runtime_error("usage: bench_motion DEVICE FIRST.png SECOND.png");
  const auto read = [](const char* path) { return converted(files::read_picture(path), files::Samples::u8); };
  const std::array pictures{read(arguments[2]), read(arguments[3])};
  const Size size = pictures[0].size();
  if (pictures[1].size() != size) throw std::runtime_error("the pictures differ in size");

  const api::Device device(arguments[1]);
  api::Pass pass(device, api::Model::load_default());
  const int frames = std::string_view(device.info().id) == "cpu" ? 3 : 200;
  // Half a pixel each way, so that both runs pay for filtering the history.
  const std::vector<std::uint32_t> vectors(size.area(), 0x38003800);
  const relume_image motion = relume_host_image(RELUME_FORMAT_RG16F, size.width, size.height, vectors.data());
  const double given = time_outside_network(pass, pictures, motion, frames);
  const double estimated = time_outside_network(pass, pictures, {}, frames);
  fmt::print(
      "{}x{} on {}: estimating motion takes {:.3f} ms ({:.3f} outside the network, {:.3f} with given "
      "vectors)\n",
      size.width, size.height, device.info().name, estimated - given, estimated, given);
} catch (const std::exception& error) {
  fmt::print(stderr, "bench_motion: {}\n", error.what());
  return 1;
}
