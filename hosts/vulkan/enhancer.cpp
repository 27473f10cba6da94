#include "vulkan/enhancer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>
#include <utility>

namespace relume::vulkan {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_shuttles = 3;
constexpr std::size_t smallest_buffer = 8 << 20;  // holds 1080p
constexpr auto patience = 60s;                    // where no real-time limit applies

const char* describe(Route route) {
  switch (route) {
    case Route::semaphores: return "ordered by timeline semaphores";
    case Route::hand_over: return "handed over on the CPU";
    default: return "through host memory";
  }
}

// Empty if the program's GPU and the pass can share memory.
std::string_view why_copies(const Gpu& gpu, const hosts::Settings& settings, const api::Device& device) {
  if (!settings.zero_copy) return "ZeroCopy is off";
  if (!hosts::is_same_gpu(device.info(), gpu.adapter.identity)) return "the pass is not on the program's GPU";
  return gpu.adapter.exports_memory ? "" : "the Vulkan driver exports no memory";
}

}  // namespace

Enhancer::Enhancer(const Gpu& gpu, const hosts::Settings& settings, hosts::Log& log)
    : gpu_(gpu),
      log_(log),
      settings_(settings),
      engine_(settings, gpu.adapter.identity, log),
      windows_{{.pass = &engine_.pass()}},
      watchdog_(most_shuttles) {
  if (const std::string_view reason = why_copies(gpu, settings, engine_.device()); !reason.empty()) {
    log.once("interop: {}", reason);
    route_ = Route::host_copies;
  } else if (!gpu.adapter.exports_timelines || !settings.shared_semaphores) {
    route_ = Route::hand_over;
  }
}

Enhancer::~Enhancer() {
  finish_copies();
  try {
    std::uint64_t completed = 0, submitted = 0, host_copies = 0;
    for (const Window& window : windows_) {
      relume_pass_wait(window.pass->get(), 0, nullptr);
      const relume_statistics statistics = window.pass->statistics();
      completed += statistics.completed;
      submitted += statistics.submitted;
      host_copies += statistics.host_copies;
    }
    take_report();
    const double reports = std::max<double>(totals_.reports, 1);
    log_.line(
        "summary: {} of {} jobs done, {} host copies; mean {:.3f} ms in the pass, {:.3f} ms in the network",
        completed, submitted, host_copies, totals_.device_ms / reports, totals_.network_ms / reports);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it was only a line for the log
  }
}

void Enhancer::configure(const hosts::Settings& settings) {
  engine_.configure(settings);
  for (api::Pass& pass : further_passes_) pass.configure(settings.look);
  if (settings.look.model_resolution != settings_.look.model_resolution) {
    for (Window& window : windows_) window.prepared = {};
  }
  settings_ = settings;
}

void Enhancer::enhance(Queue queue, const Swapchain& swapchain, std::uint32_t index, Waits& waits,
                       VkSemaphore& own) {
  const Picture& picture = swapchain.picture;
  Window& window = window_of(swapchain.surface);
  if (window.pass->statistics().state != RELUME_PASS_RUNNING) return;
  Berth* berth = free_berth(picture.bytes());
  if (berth == nullptr) {
    log_.once("inline: too many frames in flight, skipping one");
    return;
  }
  Shuttle& shuttle = *berth->shuttle;

  relume_frame frame = relume_frame_init();
  frame.colour = frame.result = shuttle.image(picture);
  frame.encoding = picture.encoding;
  frame.flags = RELUME_FRAME_ESTIMATE_MOTION;
  hosts::apply_overrides(settings_, frame);
  if (!prepare(window, picture, frame)) return;

  VkSemaphore presentable = swapchain.presentable.at(index).get();
  shuttle.capture(queue, swapchain, index, waits);
  waits = {};
  std::uint32_t untouched = picture.extent.width;
  if (run(*window.pass, frame, *berth)) {
    untouched = settings_.split_view ? std::lround(settings_.split_position * picture.extent.width) : 0;
  }
  shuttle.restore(untouched, presentable);
  own = presentable;
  waits = {&own, 1};
  take_report();
}

// Whether the buffer holds the result, or will once its semaphore is signalled.
bool Enhancer::run(api::Pass& pass, relume_frame& frame, Berth& berth) try {
  Shuttle& shuttle = *berth.shuttle;
  if (shuttle.has_semaphores()) {
    shuttle.order(frame);
  } else if (!shuttle.wait_for_capture(wait_limit())) {
    log_.once("the program took over {} ms to draw a frame; such frames stay as they are",
              settings_.wait_limit_ms);
    return false;
  }
  berth.job = {pass.get(), pass.submit(frame)};
  if (berth.job.number == 0) return false;
  if (!shuttle.has_semaphores()) return pass.wait(berth.job.number).status == RELUME_OK;
  watchdog_.watch(berth.job, shuttle);
  return true;
} catch (const api::Error&) {
  return false;  // the pass has logged it
} catch (const std::exception& error) {
  log_.once("{}", error.what());
  return false;
}

// Allocates for a new size outside any job, whose wait limit it would break.
bool Enhancer::prepare(Window& window, const Picture& picture, const relume_frame& frame) {
  const auto key = [](const Picture& of) { return std::tie(of.extent.width, of.extent.height, of.format); };
  if (key(window.prepared) == key(picture)) return true;
  if (settings_.mode != RELUME_MODE_OFFLINE && window.pass->statistics().in_flight != 0) return false;
  window.pass->prepare(frame);
  window.prepared = picture;
  return true;
}

Enhancer::Window& Enhancer::window_of(VkSurfaceKHR surface) {
  for (VkSurfaceKHR owner : {surface, VkSurfaceKHR{}}) {
    const auto window = std::ranges::find(windows_, owner, &Window::surface);
    if (window == windows_.end()) continue;
    window->surface = surface;
    return *window;
  }
  api::Pass& pass = further_passes_.emplace_back(engine_.make_pass());
  pass.configure(settings_.look);
  return windows_.emplace_back(Window{surface, &pass});
}

void Enhancer::forget(VkSurfaceKHR surface) {
  for (Window& window : windows_) {
    if (window.surface == surface) window = {.pass = window.pass};
  }
}

// Buffers are kept, and grow by doubling, because some HIP runtimes never give imported memory back.
Enhancer::Berth* Enhancer::free_berth(std::size_t bytes) {
  const auto is_free = [](const Berth& berth) {
    return berth.shuttle->wait_for_restore(0s) && !berth.job.is_running();
  };
  auto berth = std::ranges::find_if(berths_, is_free);
  if (berth == berths_.end() && berths_.size() < most_shuttles) {
    return &berths_.emplace_back(Berth{make_shuttle(bytes)});
  }
  if (berth == berths_.end()) {
    berth = berths_.begin();
    if (!berth->shuttle->wait_for_restore(wait_limit())) return nullptr;
    watchdog_.wait_for(*berth->shuttle);
    if (berth->job.is_running()) return nullptr;
  }
  watchdog_.wait_for(*berth->shuttle);
  berth->job = {};
  if (berth->shuttle->capacity() < bytes) berth->shuttle = make_shuttle(bytes);
  berths_.splice(berths_.end(), berths_, berth);
  return &*berth;
}

std::unique_ptr<Shuttle> Enhancer::make_shuttle(std::size_t bytes) {
  const std::size_t capacity = std::bit_ceil(std::max(bytes, smallest_buffer));
  while (true) {
    try {
      auto shuttle = std::make_unique<Shuttle>(gpu_, engine_.device(), route_, capacity);
      log_.once("interop: inputs {0}, output {0}; mode {1} ({2})",
                route_ == Route::host_copies ? "copied" : "shared (zero-copy)",
                settings_.mode == RELUME_MODE_ASYNC ? "async" : "inline", describe(route_));
      return shuttle;
    } catch (const std::exception& error) {
      if (route_ == Route::host_copies) throw;
      log_.once("interop: {}", error.what());
      route_ = route_ == Route::semaphores ? Route::hand_over : Route::host_copies;
    }
  }
}

void Enhancer::take_report() {
  relume_report report = relume_report_init();
  if (relume_pass_poll(engine_.pass().get(), 0, &report) != RELUME_OK) return;
  if (std::exchange(totals_.last_job, report.job) == report.job || report.residual_job == 0) return;
  engine_.log_job(report);
  ++totals_.reports;
  totals_.network_ms += report.network_ms;
  totals_.device_ms += report.device_ms;
}

void Enhancer::finish_copies() const {
  for (const Berth& berth : berths_) std::ignore = berth.shuttle->wait_for_restore(patience);
}

std::chrono::nanoseconds Enhancer::wait_limit() const {
  return settings_.mode == RELUME_MODE_OFFLINE ? patience
                                               : std::chrono::milliseconds(settings_.wait_limit_ms);
}

}  // namespace relume::vulkan
