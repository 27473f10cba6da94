#include "common/view.hpp"

#include <algorithm>
#include <utility>

#include "common/dlssnr_on_amd_lines.hpp"

namespace relume::hosts {
namespace {

constexpr std::uint64_t most_logged_sizes = 20;  // with dynamic resolution, each frame has another

// Where the host shows async frames the newest result itself, their jobs may take as long as they need.
relume_pass_options options_for(const Settings& settings, const PassDevice& device) {
  relume_pass_options options = relume_pass_options_init();
  options.mode =
      settings.mode == RELUME_MODE_ASYNC && device.host_applies_async ? RELUME_MODE_OFFLINE : settings.mode;
  options.wait_limit_ms = settings.wait_limit_ms;
  return options;
}

const char* route_of(const relume_report& report) {
  return (report.flags & RELUME_REPORT_ZERO_COPY) != 0 ? "zero-copy" : "copied";
}

}  // namespace

View::View(GameSession& session, std::shared_ptr<const PassDevice> device, const api::Model& model,
           const Settings& settings)
    : session_(session),
      device_(std::move(device)),
      mode_(settings.mode),
      pass_(device_->device, model, options_for(settings, *device_)) {
  if (device_->is_adopted && mode_ != RELUME_MODE_ASYNC)
    recorder_ = api::Recorder(device_->device, model, recorded_frames);
}

View::~View() {
  try {
    const relume_statistics statistics = pass_.statistics();
    if (statistics.submitted + recorded_jobs_ == 0) return;
    const double jobs = std::max<double>(timed_jobs_, 1);
    session_.log().line(
        "summary: {} of {} jobs done, {} host copies; mean {:.3f} ms in the pass, {:.3f} ms in the network",
        statistics.completed + recorded_jobs_, statistics.submitted + recorded_jobs_, statistics.host_copies,
        device_ms_ / jobs, network_ms_ / jobs);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it was only a line for the log
  }
}

void View::begin_frame(const std::shared_ptr<const Settings>& settings, const api::Model& model) {
  if (!std::exchange(was_sent_, false)) missed_ |= RELUME_FRAME_GAP;
  if (settings == settings_) return;
  const std::uint64_t times = session_.times_switched_on();
  if (std::exchange(times_switched_on_, times) != times) missed_ |= RELUME_FRAME_RESET;
  // Only an upscaler's call has depth, and that frame has no HUD yet. Without depth, light costs nothing.
  relume_settings look = settings->look;
  asks_for_light_ = look.light > 0 || (look.light < 0 && model.info().needs_depth != 0);
  if (look.light < 0 && settings->model.empty()) look.light = 1;
  pass_.configure(look);
  if (recorder_) recorder_.configure(look);
  budget_.start(*settings, static_cast<bool>(recorder_));

  std::vector<const Setting*> ignored;
  for (const relume_setting_info& info : api::list_settings()) {
    if (model.obeys(look, info.name)) continue;
    ignored.push_back(find_setting(info.name));
    if (api::get_setting(look, info.name) != info.default_value)
      session_.log().once("the model ignores {}", ignored.back()->name);
  }
  session_.show_ignored(std::move(ignored));
  settings_ = settings;
}

void View::complete(relume_frame& frame) {
  missed_ |= frame.flags & RELUME_FRAME_RESET;
  frame.flags |= missed_;
  frame.encoding = encoding_in_force(*settings_, frame.encoding);
  if (settings_->exposure == 0) return;
  frame.exposure = settings_->exposure;
  frame.pre_exposure = 1;
  frame.exposure_image = {};
}

void View::sent() {
  const bool ends_dump = frames_to_dump_ == 1;
  frames_to_dump_ -= frames_to_dump_ > 0 ? 1 : 0;
  missed_ = ends_dump && recorder_ ? RELUME_FRAME_GAP : 0;
  was_sent_ = true;
  session_.count_sent();
}

void View::dump(const std::string& folder, std::uint32_t frames) {
  pass_.dump(folder, frames);
  frames_to_dump_ = frames;
}

void View::retire(std::uint64_t job) {
  const api::Outcome outcome = recorder_.retire(job);
  // A pass says this itself, but a recorder has no log.
  if ((outcome.report.flags & RELUME_REPORT_NOT_FINITE) != 0)
    session_.log().once("the network gave NaN or infinity; those pixels are left unchanged");
  recorded_jobs_ += outcome.status == RELUME_OK ? 1 : 0;
  finished(outcome);
}

void View::finished(const api::Outcome& outcome) {
  const auto& [status, report] = outcome;
  if (status != RELUME_OK) {
    const std::string reason = pass_.statistics().reason;
    session_.count_finished({reason.empty() ? "the latest frame was late" : reason});
    return;
  }
  budget_.count(report);
  ++timed_jobs_;
  device_ms_ += report.device_ms;
  network_ms_ += report.network_ms;
  const std::pair size{report.model_width, report.model_height};
  if (std::exchange(size_, size) != size && ++sizes_ <= most_logged_sizes) {
    session_.log().once("network size {}x{}", size.first, size.second);
  }
  log_job(report);
  const bool lacks_depth = asks_for_light_ && (report.flags & RELUME_REPORT_NO_DEPTH) != 0;
  if (lacks_depth) session_.log().once("light does nothing without depth");
  session_.count_finished(
      {.running = fmt::format("{:.1f} ms a frame at {}x{} on {}; {}, {}{}", report.device_ms,
                              report.model_width, report.model_height, device_->name, name_of(mode_),
                              route_of(report), lacks_depth ? "; no depth for light" : "")});
}

// The first three, and every hundredth.
void View::log_job(const relume_report& report) {
  const std::uint64_t job = report.job;
  if (job < next_logged_job_) return;
  next_logged_job_ = job < 3 ? job + 1 : (job / 100 + 1) * 100;
  Log& log = session_.log();
  log.line(lines::job, job, report.wait_ms + report.device_ms, report.network_ms, report.wait_ms,
           (report.flags & RELUME_REPORT_HISTORY) != 0 ? "on" : "off", route_of(report));
  if ((report.flags & RELUME_REPORT_METERED) != 0) {
    log.line(lines::exposure, report.encoded_mean, report.exposure);
  }
}

}  // namespace relume::hosts
