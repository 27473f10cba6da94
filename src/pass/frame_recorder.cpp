#include "pass/frame_recorder.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "frame/stages.hpp"

namespace relume::pass {
namespace {

using frame::Histogram;
using frame::Survey;

constexpr Size one_thread{1, 1};
constexpr Size row_threads{Survey::rows, 1};

// Those that a frame may need whatever its models are.
constexpr const char* common_stages[] = {
    frame::BeginStage::kernel,          frame::MeterStage::kernel,      frame::SumLevelsStage::kernel,
    frame::ChooseExposureStage::kernel, frame::CountDepthStage::kernel, frame::SumRowsStage::kernel,
    frame::JudgeDepthStage::kernel,     frame::ShrinkStage::kernel,     frame::BrightnessStage::kernel,
    frame::HalveStage::kernel,          frame::GuessStage::kernel,      frame::MatchStage::kernel,
    frame::CountMatchesStage::kernel,   frame::JudgeCutStage::kernel,   frame::MotionStage::kernel,
    frame::ExportStage::kernel};

bool is_linear(const Frame& frame) { return frame.given.encoding != RELUME_ENCODING_DISPLAY; }

// Whether an exposure image holds a usable value is known only on the device.
bool may_meter(const Frame& frame) {
  return is_linear(frame) &&
         (frame.has(exposure) || !frame::is_usable_exposure(frame.given.exposure, frame.given.pre_exposure));
}

bool resamples(const Frame& frame) { return frame.is_dynamic() || frame.model_size() != frame.size(); }

}  // namespace

void load_stages(Commands& commands) {
#define RELUME_LOAD_STAGE(Stage, name) commands.run<Stage>({}, {});
  RELUME_FRAME_STAGES(RELUME_LOAD_STAGE)
#undef RELUME_LOAD_STAGE
}

FrameRecorder::FrameRecorder(Device& device, const Models& models, WeightsOf weights_of, int frames_in_flight)
    : device_(device), steps_(device, models, std::move(weights_of)) {
  device.compile_stages(common_stages);
  readings_.reserve(device, sizeof(frame::Readings));
  histogram_.reserve(device, Histogram::bytes);
  tallies_.reserve(device, Survey::tally_count * sizeof(frame::Tally));
  while (std::ssize(in_flight_) < frames_in_flight) in_flight_.push_back({Readback<frame::Readings>(device)});
}

void FrameRecorder::prepare(const Frame& frame) {
  steps_.make_steps_for(frame);
  steps_.choose(frame, running_);
  for (ModelStep* step : running_) step->prepare(frame, running_.size() == 1);
  if (running_.size() > 1) sum_.reserve(device_, frame.largest_size().area() * sizeof(frame::Half4));
  if (estimator_ && !estimator_->is_for(frame.largest_model_size(), resamples(frame))) {
    estimator_.reset();
    latest_.reset();
  }
  if (frame.estimates_motion() && !estimator_)
    estimator_.emplace(device_, frame.largest_model_size(), resamples(frame));
  for (InFlight& flight : in_flight_) {
    while (flight.times.size() < 2 + 2 * running_.size()) flight.times.push_back(device_.make_timestamp());
  }
}

bool FrameRecorder::is_prepared(const Frame& frame) {
  const auto is_ready = [&](const ModelStep* step) { return step->is_prepared(frame, running_.size() == 1); };
  return steps_.choose(frame, running_) && std::ranges::all_of(running_, is_ready) &&
         (running_.size() < 2 || sum_.holds(frame.largest_size().area() * sizeof(frame::Half4))) &&
         (!frame.estimates_motion() ||
          (estimator_ && estimator_->is_for(frame.largest_model_size(), resamples(frame)))) &&
         in_flight_[0].times.size() >= 2 + 2 * running_.size();
}

void FrameRecorder::check_prepared(const Frame& frame) {
  if (!is_prepared(frame))
    fail(Fault::invalid_argument, "the pass is not prepared for this frame's size and settings");
}

void FrameRecorder::record_start(Commands& commands) {
  commands.run(frame::BeginStage{.readings = readings(), .restart_meter = true}, one_thread);
}

void FrameRecorder::record_warm_up(Commands& commands) {
  for (const ModelStep* step : running_) {
    Network& network = step->network();
    const Tensor& features = network.plan().features();
    commands.fill(network.arena() + features.offset, 0, features.bytes());
    network.run(commands);
  }
}

void FrameRecorder::advance(const Frame& frame) {
  continuity_ = continuity(latest_, frame);
  const Frame* previous = continuity_ == Continuity::unbroken ? &*latest_ : nullptr;
  frames_since_reset_ = previous != nullptr ? frames_since_reset_ + 1 : 0;
  Frame numbered = frame;
  if (frame.given.number < 0) numbered.given.number = frames_since_reset_;
  searches_ = frame.estimates_motion() && previous != nullptr && previous->estimates_motion();

  StepInputs inputs{readings()};
  if (frame.estimates_motion()) {
    estimator_->advance();
    inputs.estimated_motion = estimator_->motion();
  }
  // The look is applied once, to the sum of all changes.
  const frame::Map<frame::Half4> sum{sum_.as<frame::Half4>(), frame.size()};
  const frame::Delivery last{.kept = frame.kept.pixels,
                             .intensity = frame.settings.intensity,
                             .grade = frame::grade_of(frame.settings.style, frame.settings.tone),
                             .outputs = frame.outputs()};
  steps_.forget_all_but(running_);
  for (ModelStep* step : running_) {
    inputs.delivery = step == running_.back() ? last : frame::Delivery{.kept = sum};
    if (step != running_.front()) inputs.delivery.earlier = sum;
    step->advance(numbered, previous, inputs, running_.size() == 1);
  }
  latest_ = numbered;
}

FrameRecorder::JobId FrameRecorder::record(Commands& commands, const Frame& frame,
                                           const std::function<void()>& after_outputs) {
  check_prepared(frame);
  advance(frame);
  InFlight& flight = in_flight_[++recorded_ % in_flight_.size()];
  flight.networks = running_.size();
  flight.wants_depth = steps_.models().wants_depth(frame.settings);
  flight.report = relume_report_init();
  if (continuity_ != Continuity::unbroken) flight.report.flags |= RELUME_REPORT_RESET;
  if (std::ranges::any_of(running_, &ModelStep::recalls)) flight.report.flags |= RELUME_REPORT_HISTORY;
  flight.report.job = flight.report.residual_job = frame.job;
  flight.report.frame_number = static_cast<std::uint32_t>(latest_->given.number);
  const Size picture = running_.empty() ? frame.model_size() : running_.back()->picture();
  flight.report.model_width = picture.width;
  flight.report.model_height = picture.height;

  commands.timestamp(*flight.times[0]);
  record_survey(commands);
  for (std::size_t time = 2; const ModelStep* step : running_) {
    step->record_lanes(commands);
    commands.timestamp(*flight.times[time++]);
    step->network().run(commands);
    commands.timestamp(*flight.times[time++]);
    step->record_head(commands);
  }
  if (running_.empty()) record_export(commands, frame, {.readings = readings()});
  commands.timestamp(*flight.times[1]);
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
  if (frame.follows_gap != nullptr)
    commands.copy(&readings()->cut, frame.follows_gap, sizeof readings()->cut);

  if (may_meter(frame)) record_meter(commands);

  if (std::ranges::any_of(running_, &ModelStep::reads_depth) &&
      frame.given.depth_kind == RELUME_DEPTH_DETECT) {
    commands.run(frame::CountDepthStage{frame.images[depth], survey()}, Survey::threads);
    commands.run(frame::SumRowsStage{survey()}, row_threads);
    commands.run(frame::JudgeDepthStage{survey(), readings()}, one_thread);
  }

  if (frame.estimates_motion()) estimator_->record_pyramid(commands, frame.source(), readings());
  if (searches_) estimator_->record_search(commands, survey(), readings());
}

void FrameRecorder::record_meter(Commands& commands) {
  const frame::Source source = latest_->source();
  const Histogram histogram{histogram_.as<std::uint32_t>()};
  commands.fill(histogram.words, 0, Histogram::bytes);
  commands.run(frame::MeterStage{source, histogram, readings()}, Histogram::cells);
  commands.run(frame::SumLevelsStage{histogram}, {Histogram::counts, 1});
  commands.run(frame::ChooseExposureStage{histogram, source.curve, readings()}, one_thread);
}

void FrameRecorder::check_in_flight(JobId job) const {
  if (job == 0 || job > recorded_ || job + in_flight_.size() <= recorded_) {
    fail(Fault::invalid_argument, "job {} is not among the last {} that were recorded", job,
         in_flight_.size());
  }
}

relume_report FrameRecorder::retire(JobId job) const {
  check_in_flight(job);
  const InFlight& flight = in_flight_[job % in_flight_.size()];
  const frame::Readings& readings = flight.readings.value();
  relume_report report = flight.report;
  if (readings.cut != 0) report.flags = (report.flags & ~RELUME_REPORT_HISTORY) | RELUME_REPORT_RESET;
  if (readings.metered != 0) report.flags |= RELUME_REPORT_METERED;
  if (readings.not_finite != 0) report.flags |= RELUME_REPORT_NOT_FINITE;
  report.exposure = readings.exposure;
  report.encoded_mean = readings.encoded_mean;
  if (flight.wants_depth && readings.depth_kind == frame::DepthKind::unknown)
    report.flags |= RELUME_REPORT_NO_DEPTH;
  const auto span = [&](std::size_t pair) {
    return static_cast<float>(flight.times[2 * pair + 1]->milliseconds_since(*flight.times[2 * pair]));
  };
  report.device_ms = span(0);
  for (std::size_t network = 1; network <= flight.networks; ++network) report.network_ms += span(network);
  return report;
}

}  // namespace relume::pass
