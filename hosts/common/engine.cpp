#include "common/engine.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "base/error.hpp"
#include "base/library.hpp"
#include "common/text.hpp"

namespace relume::hosts {
namespace {

// The pass asks for the runtime by its bare name, and the loader then answers with the one that is loaded.
void load_hip_runtime(const std::string& path) {
  std::string reason;
  if (!Library::open(path, reason)) fail(Fault::no_device, "HipRuntime: {}", reason);
}

void log_gpus(Log& log) {
  std::vector<relume_device_info> gpus = api::Device::list();
  for (const auto& [prefix, title] : {std::pair{"hip", "HIP"}, std::pair{"cuda", "CUDA"}}) {
    for (const relume_device_info& gpu : gpus) {
      const std::string_view id = gpu.id;
      if (!id.starts_with(prefix)) continue;
      const std::size_t colon = id.find(':');
      if (id.ends_with(":0")) {
        const auto count = std::ranges::count_if(gpus, [&](const auto& other) {
          return std::string_view(other.id).starts_with(id.substr(0, colon));
        });
        log.once("env: {}: {} device(s), driver {}, runtime {}", title, count, gpu.driver_version,
                 gpu.runtime_version);
      }
      log.once("env: {} device {}: {}, arch {}, {} CUs, {} MB, driver {}, runtime {}", title,
               id.substr(colon + 1), gpu.name, gpu.architecture, gpu.compute_units, gpu.memory_bytes >> 20,
               gpu.driver_version, gpu.runtime_version);
      if (gpu.unusable[0] != 0) {
        log.once("env: UNSUPPORTED GPU ARCHITECTURE {} ({}): on it the pass stays off", gpu.architecture,
                 gpu.unusable);
      } else if (std::string_view(gpu.architecture).starts_with("gfx11")) {
        log.once("env: RDNA3 ({}) detected: the RDNA3 kernels are untested on hardware", gpu.architecture);
      }
    }
  }
}

}  // namespace

api::Device open_device(const Settings& settings, const relume_device_identity& game_gpu, Log& log) {
  const bool on_gpu = settings.device != "cpu" && settings.device != "reference";
  try {
    if (on_gpu && !settings.hip_runtime.empty()) load_hip_runtime(settings.hip_runtime);
    if (on_gpu) log_gpus(log);
    return settings.device == "auto" ? api::Device(game_gpu) : api::Device(settings.device);
  } catch (const std::exception& error) {
    log.line("env: {}: no usable device ({})", settings.device.starts_with("cuda") ? "CUDA" : "HIP",
             error.what());
    throw;
  }
}

bool is_same_gpu(const relume_device_info& device, const relume_device_identity& game_gpu) {
  const auto match = [](const auto& ours, const auto& theirs) {
    return std::ranges::equal(ours, theirs) && std::ranges::any_of(ours, [](auto byte) { return byte != 0; });
  };
  const relume_device_identity& own = device.identity;
  return match(own.luid, game_gpu.luid) || match(own.uuid, game_gpu.uuid) ||
         (own.pci_address[0] != 0 && lower_case(own.pci_address) == lower_case(game_gpu.pci_address));
}

bool needs_new_engine(const Settings& from, const Settings& to) {
  const auto fixed = [](const Settings& settings) {
    return std::tie(settings.mode, settings.wait_limit_ms, settings.model, settings.network, settings.device,
                    settings.hip_runtime, settings.zero_copy, settings.shared_semaphores);
  };
  return fixed(from) != fixed(to);
}

Engine::Engine(const Settings& settings, const relume_device_identity& game_gpu, Log& log) : log_(log) {
  try {
    device_ = open_device(settings, game_gpu, log);
    model_ = settings.model.empty() ? api::Model::load_default()
                                    : api::Model::load(settings.model, settings.network);
    log.line("model: {} ({}, {} blocks)", settings.model.empty() ? "built in" : settings.model,
             model_.info().topology, model_.info().blocks);
    options_.mode = settings.mode;
    options_.wait_limit_ms = settings.wait_limit_ms;
    pass_ = make_pass();
    configure(settings);
  } catch (const std::exception& error) {
    if (device_) log.line("{}", error.what());
    log.line("setup failed; idle");
    throw;
  }
  log.line("engine init ok");
}

void Engine::configure(const Settings& settings) {
  pass_.configure(settings.look);
  if (std::exchange(dump_frames_, settings.dump_frames) == settings.dump_frames || dump_frames_ == 0) return;
  const std::filesystem::path folder =
      settings.dump_folder.empty() ? log_.file().parent_path() / "dumps" : to_path(settings.dump_folder);
  try {
    std::filesystem::create_directories(folder);
    pass_.dump(to_text(folder), dump_frames_);
  } catch (const std::exception& error) {
    log_.line("no dumps: {}", error.what());
  }
}

void Engine::log_job(const relume_report& report) {
  const auto has = [&](std::uint32_t flag) { return (report.flags & flag) != 0; };
  const std::uint64_t job = has(RELUME_REPORT_ASYNC) ? report.residual_job : report.job;
  if (job < next_logged_job_) return;
  next_logged_job_ = job < 3 ? job + 1 : (job / 100 + 1) * 100;
  log_.line(
      "network job {} done in {} ms ({:.1f} ms network on the GPU, {:.1f} ms waiting for the capture; "
      "history {}, {})",
      job, std::lround(report.wait_ms + report.device_ms), report.network_ms, report.wait_ms,
      has(RELUME_REPORT_HISTORY) ? "on" : "off", has(RELUME_REPORT_ZERO_COPY) ? "zero-copy" : "copied");
  if (has(RELUME_REPORT_METERED)) {
    log_.line("auto-exposure: encoded mean {:.3f} -> exposure {:.4f}", report.encoded_mean, report.exposure);
  }
}

void apply_overrides(const Settings& settings, relume_frame& frame) {
  if (settings.encoding == ColourEncoding::display) frame.encoding = RELUME_ENCODING_DISPLAY;
  if (settings.encoding == ColourEncoding::linear) frame.encoding = RELUME_ENCODING_LINEAR;
  if (settings.exposure == 0) return;
  frame.exposure = settings.exposure;
  frame.pre_exposure = 1;
  frame.exposure_image = {};
}

void log_counters(Log& log, std::uint64_t presents, std::uint64_t dispatches,
                  const relume_statistics& statistics, std::string_view route) {
  log.line("frames {} dispatches {} submitted {} ready {} route {}", presents, dispatches,
           statistics.submitted,
           statistics.completed == 0 ? -1 : static_cast<std::int64_t>(statistics.completed), route);
}

}  // namespace relume::hosts
