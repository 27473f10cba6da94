// The lanes `colour` and the head `residual`: those of DLSS-NR.
#include <utility>

#include "frame/compose.hpp"
#include "frame/features.hpp"
#include "pass/model_step.hpp"

namespace relume::pass {
namespace {

using frame::Half4;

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

class ColourStep final : public ModelStep {
 public:
  ColourStep(Device& device, LoadedModel& loaded) : ModelStep(device, loaded) {}

  void record_lanes(Commands& commands) const override {
    if (shrunk()) record_shrink(commands);
    const frame::FeatureStage stage{
        .source = frame_.source(),
        .shrunk = shrunk(),
        .picture = picture(),
        .history = past(),
        .mask = guide(mask),
        .controls = control_lanes(frame_),
        .frame_number = static_cast<std::uint32_t>(model().form.version == 1 ? frame_.given.number : 0),
        .readings = inputs_.readings,
        .features = in_arena<frame::Features>(network().plan().features())};
    commands.run(stage, stage.features.size);
  }

  void record_head(Commands& commands) const override {
    frame::Delivery delivery = inputs_.delivery;
    const bool exports = shrunk() && !(is_alone_ && delivery.kept && delivery.kept.size == picture());
    frame::ComposeStage stage{.source = frame_.source(),
                              .shrunk = shrunk(),
                              .head = in_arena<Half4>(network().plan().head()),
                              .history = past(),
                              .composition = {8 * frame_.settings.head_scale, to_float(model().blend_scale)},
                              .readings = inputs_.readings,
                              .next_history = next_history(),
                              .next_distance = next_distance(),
                              .kept_residual = exports ? shrunk() : delivery.kept,
                              .outputs = delivery.outputs};
    // DLSS-NR grades what it stores as history, at the network's size.
    if (is_alone_) {
      stage.composition.intensity = std::exchange(delivery.intensity, 1);
      stage.composition.grade = std::exchange(delivery.grade, {});
    }
    commands.run(stage, picture());
    if (exports) record_export(commands, shrunk(), delivery);
  }

 private:
  void add_needs(const Frame& frame, std::size_t pixels, bool is_alone, Needs& needs) const override {
    const bool may_shrink = frame.settings.model_resolution < 1 || model().form.size.area() > 0;
    if (may_shrink || !is_alone) needs[input] = pixels * sizeof(Half4);
  }

  // Alone and at the caller's size, its stages read and write the caller's images themselves.
  [[nodiscard]] frame::Map<Half4> shrunk() const {
    return is_alone_ && picture() == frame_.size() ? frame::Map<Half4>{} : map<Half4>(input);
  }
};

}  // namespace

std::unique_ptr<ModelStep> make_colour_step(Device& device, LoadedModel& loaded) {
  return std::make_unique<ColourStep>(device, loaded);
}

}  // namespace relume::pass
