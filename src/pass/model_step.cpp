#include "pass/model_step.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "frame/stages.hpp"

namespace relume::pass {
namespace {

using frame::Half4;
using frame::Point;

bool can_recall(const Frame& frame) {
  return frame.settings.history != 0 && (frame.knows_motion() || frame.estimates_motion());
}

}  // namespace

void record_export(Commands& commands, const Frame& frame, const KeptResidual& kept) {
  const frame::Delivery delivery{.kept = frame.kept.pixels, .outputs = frame.outputs()};
  commands.run(frame::ExportStage{frame.source(), kept.pixels, ratio(kept.pixels.size, frame.size()),
                                  kept.readings, delivery},
               frame.size());
}

std::span<const char* const> ModelStep::stages_of(const Form& form) {
  using namespace frame;
  static constexpr const char* colour[] = {FeatureStage::kernel, ComposeStage::kernel};
  static constexpr const char* neighbours[] = {RecallStage::kernel, NeighbourLanesStage::kernel,
                                               FilterStage::kernel};
  static constexpr const char* surroundings[] = {PlaceStage::kernel,           HorizonStage::kernel,
                                                 SumSurroundingsStage::kernel, SurroundingLanesStage::kernel,
                                                 TakeGainStage::kernel,        SmoothGainStage::kernel,
                                                 SteadyGainStage::kernel,      RelightStage::kernel};
  constexpr std::array<std::span<const char* const>, 3> by_lanes{colour, neighbours, surroundings};
  return by_lanes.at(static_cast<std::size_t>(form.lanes));
}

std::unique_ptr<ModelStep> ModelStep::make(Device& device, LoadedModel& loaded) {
  constexpr std::array makers{make_colour_step, make_neighbours_step, make_surroundings_step};
  return makers.at(static_cast<std::size_t>(loaded.model->form.lanes))(device, loaded);
}

// A model with a size of its own keeps that area, in the frame's shape.
Size ModelStep::picture_for(const Frame& frame, bool largest) const {
  const auto area = static_cast<double>(model().form.size.area());
  if (area == 0) return largest ? frame.largest_model_size() : frame.model_size();
  const double shape = std::clamp(1.0 * frame.largest_size().width / frame.largest_size().height, 0.25, 4.0);
  return {static_cast<int>(std::lround(std::sqrt(area * shape))),
          static_cast<int>(std::lround(std::sqrt(area / shape)))};
}

// A gain's history has the distance in it.
bool ModelStep::keeps_distance(const Frame& frame) const {
  return frame.settings.history != 0 && frame.settings.disocclusion != 0 && frame.has(depth) &&
         !model().form.needs_depth();
}

ModelStep::Needs ModelStep::needs_of(const Frame& frame, bool is_alone) const {
  const std::size_t pixels = picture_for(frame, true).area();
  Needs needs{};
  if (frame.settings.history != 0) needs[history] = pixels * sizeof(Half4);
  if (can_recall(frame)) needs[previous_history] = pixels * sizeof(Half4);
  if (keeps_distance(frame)) needs[distance] = needs[previous_distance] = pixels * sizeof(float);
  add_needs(frame, pixels, is_alone, needs);
  return needs;
}

bool ModelStep::fits(const Frame& frame) const {
  const bool resizes = frame.is_dynamic() && model().form.size.area() == 0;
  return loaded_.network && loaded_.largest_picture == picture_for(frame, true) && loaded_.resizes == resizes;
}

bool ModelStep::is_prepared(const Frame& frame, bool is_alone) const {
  return fits(frame) && allocated_for_ == loaded_.largest_picture &&
         std::ranges::equal(memory_, needs_of(frame, is_alone), &Reservation::holds);
}

void ModelStep::prepare(const Frame& frame, bool is_alone) {
  const Size largest = picture_for(frame, true);
  if (std::exchange(allocated_for_, largest) != largest) {
    memory_ = {};
    forget();
  }
  if (!fits(frame)) {
    loaded_.network.reset();
    loaded_.largest_picture = largest;
    loaded_.resizes = frame.is_dynamic() && model().form.size.area() == 0;
    loaded_.network =
        loaded_.weights->make_network(picture_for(frame, false), loaded_.resizes ? largest : Size{});
  }
  const Needs needs = needs_of(frame, is_alone);
  for (std::size_t index = 0; index < needs.size(); ++index) memory_[index].reserve(device_, needs[index]);
}

void ModelStep::advance(const Frame& frame, const Frame* previous, const StepInputs& inputs, bool is_alone) {
  recalls_ = previous != nullptr && has_history_ && can_recall(frame) &&
             (!frame.estimates_motion() || previous->estimates_motion());
  has_history_ = frame.settings.history != 0;
  tests_disocclusion_ = recalls_ && keeps_distance(frame) && keeps_distance(*previous);
  if (recalls_) {
    std::swap(memory_[history], memory_[previous_history]);
    const Point growth = ratio(frame.size(), previous->size());
    jitter_change_ = {previous->given.jitter[0] * growth.x - frame.given.jitter[0],
                      previous->given.jitter[1] * growth.y - frame.given.jitter[1]};
  }
  if (tests_disocclusion_) std::swap(memory_[distance], memory_[previous_distance]);
  frame_ = frame;
  inputs_ = inputs;
  is_alone_ = is_alone;
  previous_picture_ = std::exchange(picture_, picture_for(frame, false));
  if (picture_ != network().plan().geometry.image) network().resize(picture_);
}

bool ModelStep::reads_depth() const {
  return frame_.has(depth) && (recalls_ || keeps_distance(frame_) || model().form.needs_depth());
}

frame::Guide ModelStep::guide(Role role) const {
  return {frame_.images[role], ratio(frame_.images[role].size, picture_)};
}

frame::Map<Half4> ModelStep::next_history() const {
  return frame_.settings.history != 0 ? map<Half4>(history) : frame::Map<Half4>{};
}

frame::Map<float> ModelStep::next_distance() const {
  return keeps_distance(frame_) ? map<float>(distance) : frame::Map<float>{};
}

frame::History ModelStep::past() const {
  const Frame& frame = frame_;
  frame::History found{.clamp_off_screen = frame.settings.clamp_off_screen != 0,
                       .depth = guide(depth),
                       .range = frame::depth_range(frame.given.camera_near, frame.given.camera_far),
                       .picture = picture_};
  if (!recalls_) return found;
  found.previous = {memory_[previous_history].as<Half4>(), previous_picture_};
  found.to_previous = ratio(previous_picture_, picture_);
  if (tests_disocclusion_)
    found.previous_distance = {memory_[previous_distance].as<float>(), previous_picture_};
  if (frame.estimates_motion()) {
    // The search sees the jitter as motion, so there is none to correct.
    found.motion = {inputs_.estimated_motion, ratio(inputs_.estimated_motion.size, picture_)};
    found.motion_scale = ratio(picture_, inputs_.estimated_motion.size);
    return found;
  }

  const auto shift = [&](Point pixels, float sign) {
    found.jitter_shift.x += sign * jitter_change_.x * pixels.x;
    found.jitter_shift.y += sign * jitter_change_.y * pixels.y;
  };
  if (frame.has(RELUME_FRAME_JITTERED_COLOUR)) shift(ratio(picture_, frame.size()), 1);
  if (frame.has(motion)) {
    const Point pixels = ratio(picture_, frame.images[motion].size);
    found.motion = guide(motion);
    found.motion_scale = {frame.given.motion_scale[0] * pixels.x, frame.given.motion_scale[1] * pixels.y};
    if (frame.has(RELUME_FRAME_JITTERED_MOTION)) shift(pixels, -1);
  }
  return found;
}

void ModelStep::record_shrink(Commands& commands) const {
  commands.run(frame::ShrinkStage{frame_.source(), ratio(frame_.size(), picture_), inputs_.readings,
                                  map<Half4>(input), inputs_.delivery.earlier},
               picture_);
}

void ModelStep::record_export(Commands& commands, frame::Map<Half4> change,
                              const frame::Delivery& delivery) const {
  commands.run(
      frame::ExportStage{frame_.source(), change, ratio(picture_, frame_.size()), inputs_.readings, delivery},
      frame_.size());
}

}  // namespace relume::pass
