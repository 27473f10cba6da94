#include "pass/pipeline.hpp"

#include "frame/stages.hpp"

namespace relume::pass {
namespace {

using frame::Half4;
using frame::Histogram;
using frame::Point;
using frame::Survey;

constexpr Size one_thread{1, 1};
constexpr Size row_threads{Survey::rows, 1};

Point ratio(Size numerator, Size denominator) {
  return {static_cast<float>(numerator.width) / static_cast<float>(denominator.width),
          static_cast<float>(numerator.height) / static_cast<float>(denominator.height)};
}

frame::Guide guide(const frame::Image& image, Size picture) { return {image, ratio(image.size, picture)}; }

bool knows_motion(const Frame& frame) { return frame.has(motion) || frame.has(RELUME_FRAME_STILL); }

bool estimates_motion(const Frame& frame) {
  return frame.settings.history != 0 && frame.has(RELUME_FRAME_ESTIMATE_MOTION) && !knows_motion(frame);
}

bool can_recall(const Frame& frame) {
  return (frame.settings.history != 0 && knows_motion(frame)) || estimates_motion(frame);
}

bool keeps_distance(const Frame& frame) {
  return frame.settings.history != 0 && frame.settings.disocclusion != 0 && frame.has(depth);
}

bool is_linear(const Frame& frame) { return frame.given.encoding != RELUME_ENCODING_DISPLAY; }

// Whether an exposure image holds a usable value is known only on the device.
bool may_meter(const Frame& frame) {
  return is_linear(frame) &&
         (frame.has(exposure) || !frame::is_usable_exposure(frame.given.exposure, frame.given.pre_exposure));
}

frame::ControlLanes control_lanes(const Frame& frame) {
  const relume_settings& settings = frame.settings;
  frame::ControlLanes lanes{settings.style / 128.0F, settings.tone, settings.structure, -1, -1};
  if (settings.auto_mask != 0 && !frame.has(mask)) {
    lanes.structure = 1;
    lanes.skin = settings.skin >= 0 ? settings.skin : settings.structure;
    lanes.masked_structure = settings.structure;
  }
  if (settings.tone_channels == 0) lanes.tone = lanes.structure = 0;
  return lanes;
}

template <class Value>
frame::Map<Value> in_arena(const Network& network, const Tensor& tensor) {
  return {reinterpret_cast<Value*>(network.arena() + tensor.offset), tensor.grid};
}

}  // namespace

void load_stages(Queue& queue) {
#define RELUME_LOAD_STAGE(Stage, name) queue.run<Stage>({}, {});
  RELUME_FRAME_STAGES(RELUME_LOAD_STAGE)
#undef RELUME_LOAD_STAGE
}

void enqueue_export(Queue& queue, const Frame& frame, const frame::Outputs& outputs, frame::Map<Half4> kept,
                    const frame::Readings* made_with) {
  queue.run(frame::ExportStage{frame.source(), kept, ratio(kept.size, frame.size()), made_with, outputs},
            frame.size());
}

Pipeline::Pipeline(Device& device, Queue& queue, std::shared_ptr<const Weights> weights, float blend_scale)
    : device_(device),
      queue_(queue),
      weights_(std::move(weights)),
      blend_scale_(blend_scale),
      readings_(device, queue),
      started_(queue.make_event()),
      network_started_(queue.make_event()),
      network_ended_(queue.make_event()),
      ended_(queue.make_event()) {
  tallies_.reserve(device, Survey::tally_count * sizeof(frame::Tally));
  histogram_.reserve(device, Histogram::bytes);
}

void Pipeline::reserve(const Frame& frame) {
  if (!network_ || picture_ != frame.model_size()) {
    frame_.reset();
    network_.reset();
    estimator_.reset();
    for (Reservation* memory : {&shrunk_, &history_, &previous_history_, &distance_, &previous_distance_}) {
      memory->release();
    }
    picture_ = frame.model_size();
    network_ = weights_->make_network(picture_, queue_);
  }
  const auto need = [&](Reservation& memory, std::size_t pixel_bytes, bool needed) {
    if (needed) memory.reserve(device_, picture_.area() * pixel_bytes);
  };
  need(shrunk_, sizeof(Half4), picture_ != frame.size());
  need(history_, sizeof(Half4), frame.settings.history != 0);
  need(previous_history_, sizeof(Half4), can_recall(frame));
  need(distance_, sizeof(float), keeps_distance(frame));
  need(previous_distance_, sizeof(float), keeps_distance(frame));
  if (estimates_motion(frame) && !estimator_) estimator_.emplace(device_, queue_, picture_);
}

void Pipeline::warm_up(const Frame& frame) {
  reserve(frame);
  if (!device_.info().is_gpu) return;
  // A driver does its own set-up at a kernel's first launch.
  const Tensor& features = network_->plan().features();
  queue_.fill(network_->arena() + features.offset, 0, features.bytes());
  network_->run();
  queue_.finish();
}

void Pipeline::advance_to(const Frame& frame) {
  meter_restarts_ = !frame_ || frame.continuity == Continuity::reset || frame.breaks_with(*frame_);
  const bool follows = !meter_restarts_ && frame.continuity == Continuity::unbroken;
  frames_since_reset_ = follows ? frames_since_reset_ + 1 : 0;
  recalls_ = follows && can_recall(frame) && frame_->settings.history != 0 &&
             (!estimates_motion(frame) || estimates_motion(*frame_));
  if (estimates_motion(frame)) estimator_->advance();
  tests_disocclusion_ = recalls_ && keeps_distance(frame) && keeps_distance(*frame_);
  if (recalls_) {
    std::swap(history_, previous_history_);
    jitter_change_ = {frame_->given.jitter[0] - frame.given.jitter[0],
                      frame_->given.jitter[1] - frame.given.jitter[1]};
  }
  if (tests_disocclusion_) std::swap(distance_, previous_distance_);
  frame_ = frame;
  if (frame.given.number < 0) frame_->given.number = frames_since_reset_;
}

void Pipeline::enqueue(const Frame& frame, const frame::Outputs& outputs, frame::Map<Half4> kept) {
  advance_to(frame);
  queue_.record(*started_);
  enqueue_survey();
  enqueue_features();
  queue_.record(*network_started_);
  network_->run();
  queue_.record(*network_ended_);
  enqueue_composition(outputs, kept);
  queue_.record(*ended_);
}

void Pipeline::enqueue_survey() {
  const Frame& frame = *frame_;
  frame::BeginStage begin{readings_.address(), {}, 1, 1, frame::DepthKind::unknown, meter_restarts_};
  if (is_linear(frame)) {
    begin.exposure_image = frame.images[exposure];
    begin.exposure = frame.given.exposure;
    begin.pre_exposure = frame.given.pre_exposure;
  }
  if (frame.has(depth)) begin.depth_kind = static_cast<frame::DepthKind>(frame.given.depth_kind);
  queue_.run(begin, one_thread);

  if (may_meter(frame)) enqueue_meter();

  if (frame.has(depth) && frame.given.depth_kind == RELUME_DEPTH_DETECT &&
      (recalls_ || keeps_distance(frame))) {
    const Survey survey{tallies_.as<frame::Tally>()};
    queue_.run(frame::CountDepthStage{frame.images[depth], survey}, Survey::threads);
    queue_.run(frame::SumRowsStage{survey}, row_threads);
    queue_.run(frame::JudgeDepthStage{survey, readings_.address()}, one_thread);
  }
}

void Pipeline::enqueue_meter() {
  const frame::Source source = frame_->source();
  const Histogram histogram{histogram_.as<std::uint32_t>()};
  queue_.fill(histogram.words, 0, Histogram::bytes);
  queue_.run(frame::MeterStage{source, histogram, readings()}, Histogram::cells);
  queue_.run(frame::SumLevelsStage{histogram}, {Histogram::counts, 1});
  queue_.run(frame::ChooseExposureStage{histogram, source.curve, readings_.address()}, one_thread);
}

frame::History Pipeline::history() const {
  const Frame& frame = *frame_;
  frame::History history{.clamp_off_screen = frame.settings.clamp_off_screen != 0,
                         .depth = guide(frame.images[depth], picture_),
                         .range = frame::depth_range(frame.given.camera_near, frame.given.camera_far)};
  if (!recalls_) return history;
  history.previous = map<Half4>(previous_history_);
  if (tests_disocclusion_) history.previous_distance = map<float>(previous_distance_);
  if (estimates_motion(frame)) {
    // The search sees the jitter as motion, so there is none to correct.
    history.motion = guide(estimator_->motion(), picture_);
    history.motion_scale = {1, 1};
    return history;
  }

  const auto shift = [&](Point pixels, float sign) {
    history.jitter_shift.x += sign * jitter_change_.x * pixels.x;
    history.jitter_shift.y += sign * jitter_change_.y * pixels.y;
  };
  if (frame.has(RELUME_FRAME_JITTERED_COLOUR)) shift(ratio(picture_, frame.size()), 1);
  if (frame.has(motion)) {
    const Point pixels = ratio(picture_, frame.images[motion].size);
    history.motion = guide(frame.images[motion], picture_);
    history.motion_scale = {frame.given.motion_scale[0] * pixels.x, frame.given.motion_scale[1] * pixels.y};
    if (frame.has(RELUME_FRAME_JITTERED_MOTION)) shift(pixels, -1);
  }
  return history;
}

void Pipeline::enqueue_features() {
  const Frame& frame = *frame_;
  frame::FeatureStage stage{.source = frame.source(),
                            .picture = picture_,
                            .history = history(),
                            .mask = guide(frame.images[mask], picture_),
                            .controls = control_lanes(frame),
                            .frame_number = static_cast<std::uint32_t>(frame.given.number),
                            .readings = readings(),
                            .features = in_arena<frame::Features>(*network_, network_->plan().features())};
  if (picture_ != frame.size()) {
    stage.shrunk = map<Half4>(shrunk_);
    queue_.run(frame::ShrinkStage{stage.source, ratio(frame.size(), picture_), readings(), stage.shrunk},
               picture_);
  }
  if (estimates_motion(frame)) {
    estimator_->enqueue_pyramid(stage.source, stage.shrunk, readings());
    if (recalls_) estimator_->enqueue_search({tallies_.as<frame::Tally>()}, readings_.address());
  }
  queue_.run(stage, stage.features.size);
}

void Pipeline::enqueue_composition(const frame::Outputs& outputs, frame::Map<Half4> kept) {
  const Frame& frame = *frame_;
  const relume_settings& settings = frame.settings;
  frame::ComposeStage stage{.source = frame.source(),
                            .head = in_arena<Half4>(*network_, network_->plan().head()),
                            .history = history(),
                            .composition = {8 * settings.head_scale, blend_scale_, settings.intensity,
                                            frame::grade_of(settings.style, settings.tone)},
                            .readings = readings_.address(),
                            .kept_residual = kept,
                            .outputs = outputs};
  if (settings.history != 0) stage.next_history = map<Half4>(history_);
  if (keeps_distance(frame)) stage.next_distance = map<float>(distance_);
  if (picture_ != frame.size()) stage.shrunk = map<Half4>(shrunk_);

  const bool enlarges = stage.shrunk && !kept;
  if (enlarges) stage.kept_residual = stage.shrunk;
  queue_.run(stage, picture_);
  if (enlarges) enqueue_export(queue_, frame, outputs, stage.shrunk, readings());
}

relume_report Pipeline::conclude(bool inputs_arrived) {
  const frame::Readings& readings = readings_.fetched();
  relume_report report = relume_report_init();
  if (frames_since_reset_ == 0 || readings.cut != 0) report.flags |= RELUME_REPORT_RESET;
  if (recalls_ && readings.cut == 0) report.flags |= RELUME_REPORT_HISTORY;
  if (readings.metered != 0) report.flags |= RELUME_REPORT_METERED;
  if (readings.not_finite != 0) report.flags |= RELUME_REPORT_NOT_FINITE;
  report.residual_job = inputs_arrived ? frame_->job : 0;
  report.frame_number = static_cast<std::uint32_t>(frame_->given.number);
  report.model_width = picture_.width;
  report.model_height = picture_.height;
  report.exposure = readings.exposure;
  report.encoded_mean = readings.encoded_mean;
  report.device_ms = static_cast<float>(ended_->milliseconds_since(*started_));
  report.network_ms = static_cast<float>(network_ended_->milliseconds_since(*network_started_));
  return report;
}

}  // namespace relume::pass
