#include "jobs/latest_residual.hpp"

#include <utility>

#include "jobs/job_queue.hpp"

namespace relume::jobs {

LatestResidual::LatestResidual(const std::shared_ptr<Context>& context, const pass::Models& models)
    : device_(context->device()),
      models_(models),
      network_(std::make_unique<JobQueue>(context, models, relume_pass_options_init(),
                                          std::chrono::steady_clock::now, /*logs=*/false)) {}

LatestResidual::~LatestResidual() = default;

void LatestResidual::Residual::reserve(Device& device, const Frame& frame) {
  epoch = 0;
  pixels.reserve(device, frame.largest_size().area() * sizeof(frame::Half4));
  readings.reserve(device, sizeof(frame::Readings));
}

pass::KeptResidual LatestResidual::Residual::kept() const {
  return {{pixels.as<frame::Half4>(), size}, readings.as<frame::Readings>()};
}

void LatestResidual::warm_up(const Frame& frame) {
  network_->warm_up(frame);
  prepare(frame);
  newest_.reserve(device_, frame);
}

void LatestResidual::prepare(const Frame& frame) {
  if (running_ != 0) {
    const Outcome outcome = network_->poll(running_);
    if (outcome.status.code == RELUME_PENDING) return;
    running_ = 0;
    if (outcome.status.code != RELUME_OK) throw PassedOn(outcome.status);
    making_.report = outcome.report;
    making_.report.residual_job = captured_.job;
    std::swap(newest_, making_);
  }
  making_.reserve(device_, frame);
  if (newest_.epoch == 0) newest_.reserve(device_, frame);
  for (const Role role : pass::input_roles) {
    if (frame.has(role)) copies_[role].reserve(device_, frame.largest_bytes(role));
  }
}

void LatestResidual::capture(Commands& commands, const Frame& frame) {
  making_.epoch = epoch_;
  making_.size = models_.kept_size(frame);
  captured_ = {.job = frame.job, .given = frame.given, .settings = frame.settings, .kept = making_.kept()};
  captured_.given.flags |= missed_;
  for (const Role role : pass::input_roles) {
    if (!frame.has(role)) continue;
    frame::Image& copy = captured_.images[role] = frame.images[role];
    copy.pixels = copies_[role].as<std::byte>();
    commands.copy(copy.pixels, frame.images[role].pixels, pass::span_bytes(copy));
  }
}

LatestResidual::JobId LatestResidual::record(Commands& commands, const Frame& frame,
                                             const std::function<void()>& after_outputs) {
  resets_ = pass::continuity(previous_, frame) == pass::Continuity::reset;
  previous_ = frame;
  if (resets_) {
    ++epoch_;
    missed_ |= RELUME_FRAME_RESET;
  }
  if (running_ == 0) capture(commands, frame);
  pass::record_export(commands, frame, newest_.epoch == epoch_ ? newest_.kept() : pass::KeptResidual{});
  after_outputs();
  return frame.job;
}

relume_report LatestResidual::retire(JobId /*job*/) {
  if (running_ == 0) {
    running_ = network_->submit(captured_);
    missed_ = 0;
  } else {
    missed_ |= RELUME_FRAME_GAP;
  }
  relume_report report = newest_.epoch == epoch_ ? newest_.report : relume_report_init();
  report.flags &= ~(RELUME_REPORT_RESET | RELUME_REPORT_ZERO_COPY);
  report.flags |= RELUME_REPORT_ASYNC | (resets_ ? RELUME_REPORT_RESET : 0);
  return report;
}

}  // namespace relume::jobs
