#include "pass/model_step.hpp"

#include <algorithm>
#include <utility>

#include "frame/stages.hpp"

namespace relume::pass {
namespace {

using frame::Half4;
using frame::Point;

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

void record_export(Commands& commands, const Frame& frame, const KeptResidual& kept) {
  const Point step = ratio(kept.pixels.size, frame.size());
  commands.run(frame::ExportStage{frame.source(), kept.pixels, step, kept.readings, frame.outputs()},
               frame.size());
}

ModelStep::ModelStep(Device& device, const Model& model, std::shared_ptr<const Weights> weights)
    : device_(device), weights_(std::move(weights)), blend_scale_(to_float(model.blend_scale)) {}

std::array<ModelStep::Need, 5> ModelStep::needs_of(const Frame& frame) {
  const auto bytes = [&](std::size_t pixel_bytes, bool needed) {
    return needed ? frame.largest_model_size().area() * pixel_bytes : 0;
  };
  return {{{&Maps::shrunk, bytes(sizeof(Half4), frame.settings.model_resolution < 1)},
           {&Maps::history, bytes(sizeof(Half4), frame.settings.history != 0)},
           {&Maps::previous_history, bytes(sizeof(Half4), can_recall(frame))},
           {&Maps::distance, bytes(sizeof(float), keeps_distance(frame))},
           {&Maps::previous_distance, bytes(sizeof(float), keeps_distance(frame))}}};
}

bool ModelStep::fits(const Frame& frame) const {
  return network_ && largest_picture_ == frame.largest_model_size() && resizes_ == frame.is_dynamic();
}

bool ModelStep::is_prepared(const Frame& frame) const {
  const auto is_met = [&](const Need& need) { return (maps_.*need.map).holds(need.bytes); };
  return fits(frame) && std::ranges::all_of(needs_of(frame), is_met) &&
         (estimator_ || !estimates_motion(frame));
}

void ModelStep::prepare(const Frame& frame) {
  if (!fits(frame)) {
    network_.reset();
    estimator_.reset();
    maps_ = {};
    largest_picture_ = frame.largest_model_size();
    resizes_ = frame.is_dynamic();
    network_ = weights_->make_network(frame.model_size(), resizes_ ? largest_picture_ : Size{});
  }
  for (const Need& need : needs_of(frame)) (maps_.*need.map).reserve(device_, need.bytes);
  if (estimates_motion(frame) && !estimator_) estimator_.emplace(device_, largest_picture_, resizes_);
}

void ModelStep::advance(const Frame& frame, const Frame* previous) {
  recalls_ = previous != nullptr && can_recall(frame) && previous->settings.history != 0 &&
             (!estimates_motion(frame) || estimates_motion(*previous));
  tests_disocclusion_ = recalls_ && keeps_distance(frame) && keeps_distance(*previous);
  if (recalls_) {
    std::swap(maps_.history, maps_.previous_history);
    const Point growth = ratio(frame.size(), previous->size());
    jitter_change_ = {previous->given.jitter[0] * growth.x - frame.given.jitter[0],
                      previous->given.jitter[1] * growth.y - frame.given.jitter[1]};
  }
  if (tests_disocclusion_) std::swap(maps_.distance, maps_.previous_distance);
  if (estimates_motion(frame)) estimator_->advance();
  frame_ = frame;
  previous_picture_ = std::exchange(picture_, frame.model_size());
  if (picture_ != network_->plan().geometry.image) network_->resize(picture_);
}

bool ModelStep::reads_depth() const { return frame_.has(depth) && (recalls_ || keeps_distance(frame_)); }

frame::History ModelStep::history() const {
  const Frame& frame = frame_;
  frame::History history{.clamp_off_screen = frame.settings.clamp_off_screen != 0,
                         .depth = guide(frame.images[depth], picture_),
                         .range = frame::depth_range(frame.given.camera_near, frame.given.camera_far),
                         .picture = picture_};
  if (!recalls_) return history;
  history.previous = {maps_.previous_history.as<Half4>(), previous_picture_};
  history.to_previous = ratio(previous_picture_, picture_);
  if (tests_disocclusion_)
    history.previous_distance = {maps_.previous_distance.as<float>(), previous_picture_};
  if (estimates_motion(frame)) {
    // The search sees the jitter as motion, so there is none to correct.
    history.motion = guide(estimator_->motion(), picture_);
    history.motion_scale = ratio(picture_, largest_picture_);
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

void ModelStep::record_features(Commands& commands, frame::Readings* readings, frame::Survey survey) {
  const Frame& frame = frame_;
  frame::FeatureStage stage{.source = frame.source(),
                            .picture = picture_,
                            .history = history(),
                            .mask = guide(frame.images[mask], picture_),
                            .controls = control_lanes(frame),
                            .frame_number = static_cast<std::uint32_t>(frame.given.number),
                            .readings = readings,
                            .features = in_arena<frame::Features>(*network_, network_->plan().features())};
  if (picture_ != frame.size()) {
    stage.shrunk = map<Half4>(maps_.shrunk);
    commands.run(frame::ShrinkStage{stage.source, ratio(frame.size(), picture_), readings, stage.shrunk},
                 picture_);
  }
  if (estimates_motion(frame)) {
    estimator_->record_pyramid(commands, stage.source, stage.shrunk, readings);
    if (recalls_) estimator_->record_search(commands, survey, readings);
  }
  commands.run(stage, stage.features.size);
}

void ModelStep::record_composition(Commands& commands, frame::Readings* readings) const {
  const Frame& frame = frame_;
  const relume_settings& settings = frame.settings;
  frame::ComposeStage stage{.source = frame.source(),
                            .head = in_arena<Half4>(*network_, network_->plan().head()),
                            .history = history(),
                            .composition = {8 * settings.head_scale, blend_scale_, settings.intensity,
                                            frame::grade_of(settings.style, settings.tone)},
                            .readings = readings,
                            .kept_residual = frame.kept.pixels,
                            .outputs = frame.outputs()};
  if (settings.history != 0) stage.next_history = map<Half4>(maps_.history);
  if (keeps_distance(frame)) stage.next_distance = map<float>(maps_.distance);
  if (picture_ != frame.size()) stage.shrunk = map<Half4>(maps_.shrunk);

  const bool enlarges = stage.shrunk && !stage.kept_residual;
  if (enlarges) stage.kept_residual = stage.shrunk;
  commands.run(stage, picture_);
  if (enlarges) record_export(commands, frame, {stage.shrunk, readings});
}

}  // namespace relume::pass
