#include "pass/frame_recorder.hpp"

#include "base/error.hpp"
#include "frame/stages.hpp"

namespace relume::pass {
namespace {

using frame::Histogram;
using frame::Survey;

constexpr Size one_thread{1, 1};
constexpr Size row_threads{Survey::rows, 1};

bool is_linear(const Frame& frame) { return frame.given.encoding != RELUME_ENCODING_DISPLAY; }

// Whether an exposure image holds a usable value is known only on the device.
bool may_meter(const Frame& frame) {
  return is_linear(frame) &&
         (frame.has(exposure) || !frame::is_usable_exposure(frame.given.exposure, frame.given.pre_exposure));
}

}  // namespace

void load_stages(Commands& commands) {
#define RELUME_LOAD_STAGE(Stage, name) commands.run<Stage>({}, {});
  RELUME_FRAME_STAGES(RELUME_LOAD_STAGE)
#undef RELUME_LOAD_STAGE
}

FrameRecorder::InFlight::InFlight(Device& device)
    : readings(device),
      started(device.make_timestamp()),
      network_started(device.make_timestamp()),
      network_ended(device.make_timestamp()),
      ended(device.make_timestamp()) {}

FrameRecorder::FrameRecorder(Device& device, const Model& model, std::shared_ptr<const Weights> weights,
                             int frames_in_flight)
    : step_(device, model, std::move(weights)) {
  readings_.reserve(device, sizeof(frame::Readings));
  histogram_.reserve(device, Histogram::bytes);
  tallies_.reserve(device, Survey::tally_count * sizeof(frame::Tally));
  while (std::ssize(in_flight_) < frames_in_flight) in_flight_.emplace_back(device);
}

void FrameRecorder::prepare(const Frame& frame) {
  if (!step_.fits(frame)) latest_.reset();
  step_.prepare(frame);
}

void FrameRecorder::record_warm_up(Commands& commands) {
  Network& network = step_.network();
  const Tensor& features = network.plan().features();
  commands.fill(network.arena() + features.offset, 0, features.bytes());
  network.run(commands);
}

void FrameRecorder::advance(const Frame& frame) {
  continuity_ = continuity(latest_, frame);
  const bool follows = continuity_ == Continuity::unbroken;
  frames_since_reset_ = follows ? frames_since_reset_ + 1 : 0;
  Frame numbered = frame;
  if (frame.given.number < 0) numbered.given.number = frames_since_reset_;
  step_.advance(numbered, follows ? &*latest_ : nullptr);
  latest_ = numbered;
}

FrameRecorder::JobId FrameRecorder::record(Commands& commands, const Frame& frame,
                                           const std::function<void()>& after_outputs) {
  if (!step_.is_prepared(frame))
    fail(Fault::invalid_argument, "the pass is not prepared for this frame's size and settings");
  advance(frame);
  InFlight& flight = in_flight_[++recorded_ % in_flight_.size()];
  flight.report = relume_report_init();
  if (continuity_ != Continuity::unbroken) flight.report.flags |= RELUME_REPORT_RESET;
  if (step_.recalls()) flight.report.flags |= RELUME_REPORT_HISTORY;
  flight.report.job = flight.report.residual_job = frame.job;
  flight.report.frame_number = static_cast<std::uint32_t>(latest_->given.number);
  flight.report.model_width = frame.model_size().width;
  flight.report.model_height = frame.model_size().height;

  commands.timestamp(*flight.started);
  record_survey(commands);
  step_.record_features(commands, readings(), survey());
  commands.timestamp(*flight.network_started);
  step_.network().run(commands);
  commands.timestamp(*flight.network_ended);
  step_.record_composition(commands, readings());
  commands.timestamp(*flight.ended);
  if (frame.kept.pixels) commands.copy(frame.kept.readings, readings(), sizeof(frame::Readings));
  if (after_outputs) after_outputs();
  flight.readings.record(commands, readings());
  return recorded_;
}

void FrameRecorder::record_survey(Commands& commands) {
  const Frame& frame = *latest_;
  frame::BeginStage begin{readings(), {}, 1, 1, frame::DepthKind::unknown, continuity_ == Continuity::reset};
  if (is_linear(frame)) {
    begin.exposure_image = frame.images[exposure];
    begin.exposure = frame.given.exposure;
    begin.pre_exposure = frame.given.pre_exposure;
  }
  if (frame.has(depth)) begin.depth_kind = static_cast<frame::DepthKind>(frame.given.depth_kind);
  commands.run(begin, one_thread);

  if (may_meter(frame)) record_meter(commands);

  if (step_.reads_depth() && frame.given.depth_kind == RELUME_DEPTH_DETECT) {
    commands.run(frame::CountDepthStage{frame.images[depth], survey()}, Survey::threads);
    commands.run(frame::SumRowsStage{survey()}, row_threads);
    commands.run(frame::JudgeDepthStage{survey(), readings()}, one_thread);
  }
}

void FrameRecorder::record_meter(Commands& commands) {
  const frame::Source source = latest_->source();
  const Histogram histogram{histogram_.as<std::uint32_t>()};
  commands.fill(histogram.words, 0, Histogram::bytes);
  commands.run(frame::MeterStage{source, histogram, readings()}, Histogram::cells);
  commands.run(frame::SumLevelsStage{histogram}, {Histogram::counts, 1});
  commands.run(frame::ChooseExposureStage{histogram, source.curve, readings()}, one_thread);
}

relume_report FrameRecorder::retire(JobId job) const {
  if (job == 0 || job > recorded_ || job + in_flight_.size() <= recorded_) {
    fail(Fault::invalid_argument, "job {} is not among the last {} that were recorded", job,
         in_flight_.size());
  }
  const InFlight& flight = in_flight_[job % in_flight_.size()];
  const frame::Readings& readings = flight.readings.value();
  relume_report report = flight.report;
  if (readings.cut != 0) report.flags = (report.flags & ~RELUME_REPORT_HISTORY) | RELUME_REPORT_RESET;
  if (readings.metered != 0) report.flags |= RELUME_REPORT_METERED;
  if (readings.not_finite != 0) report.flags |= RELUME_REPORT_NOT_FINITE;
  report.exposure = readings.exposure;
  report.encoded_mean = readings.encoded_mean;
  report.device_ms = static_cast<float>(flight.ended->milliseconds_since(*flight.started));
  report.network_ms = static_cast<float>(flight.network_ended->milliseconds_since(*flight.network_started));
  return report;
}

}  // namespace relume::pass
