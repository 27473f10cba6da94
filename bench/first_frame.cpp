// The time from a model's file to the first 1080p frame: bench_first_frame DEVICE MODEL
#include <fmt/core.h>

#include <chrono>
#include <relume/relume.hpp>
#include <utility>
#include <vector>

int main(int count, char** arguments) try {
  using namespace relume;
  if (count != 3) throw std::runtime_error("usage: bench_first_frame DEVICE MODEL");
  constexpr int width = 1920, height = 1080;
  std::vector<std::uint32_t> pixels(std::size_t{width} * height, 0xFF808080);
  relume_frame frame = relume_frame_init();
  frame.colour = frame.result = relume_host_image(RELUME_FORMAT_RGBA8, width, height, pixels.data());

  auto lap = [last = std::chrono::steady_clock::now()]() mutable {
    const auto start = std::exchange(last, std::chrono::steady_clock::now());
    return std::chrono::duration<double, std::milli>(last - start).count();
  };
  const api::Device device(arguments[1]);
  const double opening = lap();
  const api::Model model = api::Model::load(arguments[2]);
  const double reading = lap();
  api::Pass pass(device, model);
  if (pass.run(frame).status != RELUME_OK) throw std::runtime_error(relume_last_message());
  const double running = lap();
  fmt::print(
      "{}: {:.0f} ms to the first frame ({:.0f} reading the file), after {:.0f} ms to open the device\n",
      device.info().name, reading + running, reading, opening);
} catch (const std::exception& error) {
  fmt::print(stderr, "bench_first_frame: {}\n", error.what());
  return 1;
}
