#include "bench/bench.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/error.hpp"
#include "frame/noise.hpp"
#include "jobs/handles.hpp"
#include "jobs/job_queue.hpp"
#include "pass/settings.hpp"

namespace relume::bench {
namespace {

bool is_fast(const DeviceInfo& device) { return device.is_gpu && !device.is_software; }

// The smallest sample that `share` of them do not exceed.
double percentile(std::vector<double> samples, double share) {
  std::ranges::sort(samples);
  return samples[static_cast<std::size_t>(std::ceil(share * samples.size())) - 1];
}

// Random pixels, because a chip draws less power and runs faster on flat ones, in a slow pan.
class Scene {
 public:
  Scene(const std::shared_ptr<jobs::Context>& context, Size size) : context_(context), size_(size) {
    const auto random = [](int x, int y, int channel) {
      return frame::uniform(frame::noise_seed(x, y, channel));
    };
    frame.colour = image(colour_, RELUME_FORMAT_RGBA16F, [&](int x, int y) {
      return frame::to_halves({random(x, y, 0), random(x, y, 1), random(x, y, 2)});
    });
    frame.motion = image(motion_, RELUME_FORMAT_RG16F, [&](int x, int y) {
      return frame::pair(to_half(2 + random(x, y, 3)), to_half(-1 - random(x, y, 4)));
    });
    frame.depth = image(depth_, RELUME_FORMAT_R32F, [&](int x, int y) { return random(x, y, 5); });
    frame.residual = image(residual_, RELUME_FORMAT_RGBA16F, [](int, int) { return frame::Half4{}; });
    frame.encoding = RELUME_ENCODING_LINEAR;
    frame.depth_kind = RELUME_DEPTH_INVERTED;
  }
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;

  relume_frame frame = relume_frame_init();

 private:
  template <class Pixel>
  relume_image image(relume_buffer& buffer, relume_format format, Pixel pixel) {
    std::vector<decltype(pixel(0, 0))> pixels;
    pixels.reserve(size_.area());
    for (int y = 0; y < size_.height; ++y) {
      for (int x = 0; x < size_.width; ++x) pixels.push_back(pixel(x, y));
    }
    const std::size_t bytes = pixels.size() * sizeof pixels[0];
    buffer = {context_, bytes, context_->device().allocate(bytes)};
    context_->transfer([&](Queue& queue) { queue.upload(buffer.memory.get(), pixels.data(), bytes); });
    return relume_buffer_image(format, size_.width, size_.height, &buffer, 0);
  }

  std::shared_ptr<jobs::Context> context_;
  Size size_;
  relume_buffer colour_{}, motion_{}, depth_{}, residual_{};
};

void time_frames(jobs::JobQueue& pass, const Scene& scene, Result& result) {
  // The first frame has no history, and a GPU takes a while to reach its clock.
  const int warm_up = is_fast(result.device) ? 30 : 1;
  std::vector<double> whole, network, outside, wall;
  for (int index = -warm_up; index < result.frames; ++index) {
    const auto start = std::chrono::steady_clock::now();
    std::uint64_t job = 0;
    jobs::Outcome outcome{pass.submit(scene.frame, job)};
    if (outcome.status.code == RELUME_OK) outcome = pass.wait(job);
    if (outcome.status.code != RELUME_OK) fail(Fault::device, "{}", outcome.status.message);
    if (index < 0) continue;
    wall.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    whole.push_back(outcome.report.device_ms);
    network.push_back(outcome.report.network_ms);
    outside.push_back(outcome.report.device_ms - outcome.report.network_ms);
    result.model_size = {static_cast<int>(outcome.report.model_width),
                         static_cast<int>(outcome.report.model_height)};
  }
  result.median_ms = percentile(whole, 0.5);
  result.p99_ms = percentile(whole, 0.99);
  result.network_ms = percentile(network, 0.5);
  result.outside_network_ms = percentile(outside, 0.5);
  result.wall_ms = percentile(wall, 0.5);
}

struct Part {
  StepTime time;
  std::function<void()> enqueue;
};

std::vector<Part> parts_of(pass::FrameRecorder& recorder, Commands& commands, const pass::Frame& frame) {
  const pass::ModelStep& model = *recorder.steps().front();
  Network& network = model.network();
  const Size picture = model.picture();
  const auto bytes = [&](pass::Role role) {
    return static_cast<double>(pass::span_bytes(frame.images[role]));
  };
  const double map_bytes = picture.area() * sizeof(frame::Half4);
  const double both_read = bytes(pass::colour) + bytes(pass::motion) + map_bytes;

  std::vector<Part> parts;
  parts.push_back({{"meter", frame::Survey::cells(frame.size())}, [&] { recorder.record_survey(commands); }});
  parts.push_back({{"features",
                    network.plan().features().grid,
                    0,
                    {0, both_read + bytes(pass::depth) + network.plan().features().bytes()}},
                   [&] { model.record_lanes(commands); }});
  for (const Step& step : network.plan().steps) {
    parts.push_back(
        {{fmt::format("block{}", step.block.number), step.grid, step.block.channels, cost_of(step)},
         [&] { network.run_step(commands, step); }});
  }
  parts.push_back({{"compose", picture, 0, {0, both_read + 2 * map_bytes + bytes(pass::residual)}},
                   [&] { model.record_head(commands); }});
  return parts;
}

// Whole frames with an event after each part, so that each finds the caches as it would in use.
std::vector<StepTime> time_steps(jobs::Context& context, const std::shared_ptr<const Model>& model,
                                 const pass::Frame& frame, int rounds) {
  const std::unique_ptr<Queue> queue = context.device().make_queue();
  pass::FrameRecorder recorder(context.device(), {{model}},
                               std::bind_front(&jobs::Context::weights_of, &context), 1);
  recorder.prepare(frame);
  for (int index = 0; index < 2; ++index) recorder.record(*queue, frame);

  const std::vector<Part> parts = parts_of(recorder, *queue, frame);
  std::vector<std::unique_ptr<Timestamp>> events(parts.size() + 1);
  std::ranges::generate(events, [&] { return context.device().make_timestamp(); });
  std::vector<std::vector<double>> samples(parts.size());
  for (int round = 0; round < rounds; ++round) {
    // Keeps a GPU busy while the parts are enqueued, so that none of them waits for the host.
    if (context.device().info().is_gpu) recorder.record(*queue, frame);
    queue->timestamp(*events.front());
    for (std::size_t part = 0; part < parts.size(); ++part) {
      parts[part].enqueue();
      queue->timestamp(*events[part + 1]);
    }
    queue->finish();
    for (std::size_t part = 0; part < parts.size(); ++part) {
      samples[part].push_back(events[part + 1]->milliseconds_since(*events[part]));
    }
  }

  std::vector<StepTime> times;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    times.emplace_back(parts[part].time).median_ms = percentile(samples[part], 0.5);
  }
  return times;
}

}  // namespace

Result run(const std::shared_ptr<Device>& device, const std::shared_ptr<const Model>& model,
           const Request& request) {
  jobs::check_size("--size", request.size.width, request.size.height);
  relume_settings settings = relume_settings_init();
  settings.model_resolution = request.model_resolution;
  settings = pass::checked(settings);

  Result result{.device = device->info(), .topology = model->topology.name(), .size = request.size};
  result.frames = request.frames > 0 ? request.frames : is_fast(result.device) ? 200 : 3;
  const auto context = std::make_shared<jobs::Context>(device);
  const Scene scene(context, request.size);
  const std::size_t callers_bytes = device->allocated_bytes();
  const std::shared_ptr<const Weights> weights = context->weights_of(model);  // loaded once for both timings
  {
    jobs::JobQueue pass(context, {{model}}, relume_pass_options_init());
    pass.configure(settings);
    time_frames(pass, scene, result);
    result.device_mib = static_cast<double>(device->allocated_bytes() - callers_bytes) / (1 << 20);
  }
  if (request.steps) {
    result.steps = time_steps(*context, model, jobs::make_job(*context, scene.frame, settings).frame,
                              std::min(result.frames, 50));
  }
  return result;
}

}  // namespace relume::bench
