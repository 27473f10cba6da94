// The lanes `neighbours` and the head `filter`: those of clarity.
#include <algorithm>

#include "frame/neighbours.hpp"
#include "pass/model_step.hpp"

namespace relume::pass {
namespace {

using frame::Half4;

class NeighboursStep final : public ModelStep {
 public:
  NeighboursStep(Device& device, LoadedModel& loaded) : ModelStep(device, loaded) {}

  void record_lanes(Commands& commands) const override {
    if (is_shrunk()) record_shrink(commands);
    commands.run(frame::RecallStage{frame_.source(), inputs_.delivery.earlier, is_shrunk(), past(),
                                    inputs_.readings, map<Half4>(input), recalled()},
                 picture());
    const auto features = in_arena<frame::Features>(network().plan().features());
    commands.run(frame::NeighbourLanesStage{map<Half4>(input), recalled(), activity(), features},
                 features.size);
  }

  void record_head(Commands& commands) const override {
    const bool has_structure = std::ranges::count(model().form.controls, "structure") > 0;
    commands.run(frame::FilterStage{.source = frame_.source(),
                                    .colour = map<Half4>(input),
                                    .recalled = recalled(),
                                    .is_shrunk = is_shrunk(),
                                    .activity = activity(),
                                    .head = in_arena<Half4>(network().plan().head()),
                                    .strength = frame_.head_strength() *
                                                (has_structure ? frame_.settings.structure : 1),
                                    .blend_scale = to_float(model().blend_scale),
                                    .mask = has_structure ? guide(mask) : frame::Guide{},
                                    .history = past(),
                                    .readings = inputs_.readings,
                                    .next_history = next_history(),
                                    .next_distance = next_distance(),
                                    .delivery = inputs_.delivery},
                 picture());
    if (is_shrunk()) record_export(commands, recalled(), inputs_.delivery);
  }

 private:
  void add_needs(const Frame& /*frame*/, std::size_t pixels, bool /*is_alone*/, Needs& needs) const override {
    needs[input] = pixels * sizeof(Half4);
    needs[scratch] = pixels * (sizeof(Half4) + sizeof(float));
  }

  [[nodiscard]] bool is_shrunk() const { return picture() != frame_.size(); }
  [[nodiscard]] frame::Map<Half4> recalled() const { return map<Half4>(scratch); }
  [[nodiscard]] frame::Map<float> activity() const {
    return map<float>(scratch, picture().area() * sizeof(Half4));
  }
};

}  // namespace

std::unique_ptr<ModelStep> make_neighbours_step(Device& device, LoadedModel& loaded) {
  return std::make_unique<NeighboursStep>(device, loaded);
}

}  // namespace relume::pass
