// The lanes `surroundings` and the head `gain`: those of light.
#include <cmath>
#include <numbers>

#include "frame/gain.hpp"
#include "frame/surroundings.hpp"
#include "pass/model_step.hpp"

namespace relume::pass {
namespace {

using frame::Half4;
using frame::Place;
using frame::Surroundings;
using Sums = frame::SumSurroundingsStage;

constexpr float usual_field_of_view = 50;

// The scratch holds these, in this order, for each pixel, and then the sums of each round.
constexpr std::size_t normals_at = sizeof(Place), estimates_at = normals_at + sizeof(Half4);
constexpr std::size_t sums_at = estimates_at + sizeof(Surroundings);

class SurroundingsStep final : public ModelStep {
 public:
  SurroundingsStep(Device& device, LoadedModel& loaded) : ModelStep(device, loaded) {}

  void record_lanes(Commands& commands) const override {
    const std::size_t pixels = picture().area();
    const auto estimates = map<Surroundings>(scratch, pixels * estimates_at);
    const frame::DepthView camera = view(picture());
    record_shrink(commands);
    commands.run(frame::PlaceStage{camera, map<Half4>(input), inputs_.readings, places(), surface_normals()},
                 picture());
    commands.run(
        frame::HorizonStage{places(), surface_normals(), 2 * camera.slopes.y / picture().height, estimates},
        picture());

    frame::Map<Surroundings> parts = estimates;
    for (int round = 1; round <= Sums::rounds; ++round) {
      const frame::Map<Surroundings> sums{parts.values + parts.size.area(), Sums::size_after(round)};
      commands.run(Sums{parts, sums}, sums.size);
      parts = sums;
    }
    const auto features = in_arena<frame::Features>(network().plan().features());
    commands.run(frame::SurroundingLanesStage{places(), surface_normals(), estimates, parts.values, features},
                 features.size);
  }

  void record_head(Commands& commands) const override {
    // The input and the estimates have served by now.
    const frame::Gains first{map<Half4>(input)}, second{map<Half4>(scratch, picture().area() * estimates_at)};
    const frame::Gains gains{map<Half4>(history)};
    commands.run(
        frame::TakeGainStage{in_arena<Half4>(network().plan().head()), places(), inputs_.readings, first},
        picture());
    commands.run(frame::SmoothGainStage{first, places(), 3, second}, picture());
    commands.run(frame::SmoothGainStage{second, places(), 1, first}, picture());
    commands.run(
        frame::SteadyGainStage{first, past(), to_float(model().blend_scale), inputs_.readings, gains},
        picture());
    const float strength = frame_.head_strength() * (frame_.settings.light < 0 ? 1 : frame_.settings.light);
    commands.run(
        frame::RelightStage{frame_.source(), view(frame_.size()), gains, surface_normals(),
                            ratio(picture(), frame_.size()), strength, inputs_.readings, inputs_.delivery},
        frame_.size());
  }

 private:
  void add_needs(const Frame& /*frame*/, std::size_t pixels, bool /*is_alone*/, Needs& needs) const override {
    needs[input] = needs[history] = pixels * sizeof(Half4);
    needs[scratch] = pixels * sums_at;
    for (int round = 1; round <= Sums::rounds; ++round)
      needs[scratch] += Sums::size_after(round).area() * sizeof(Surroundings);
  }

  [[nodiscard]] frame::Map<Place> places() const { return map<Place>(scratch); }
  [[nodiscard]] frame::Map<Half4> surface_normals() const {
    return map<Half4>(scratch, picture().area() * normals_at);
  }

  [[nodiscard]] frame::DepthView view(Size extent) const {
    const auto over_extent = [&](Role role) {
      return frame::Guide{frame_.images[role], ratio(frame_.images[role].size, extent)};
    };
    const relume_frame& given = frame_.given;
    const float degrees = given.field_of_view > 0 ? given.field_of_view : usual_field_of_view;
    const float slope = std::tan(degrees * std::numbers::pi_v<float> / 360);
    return {over_extent(depth),
            frame::depth_range(given.camera_near, given.camera_far),
            {slope * frame_.size().width / frame_.size().height, slope},
            over_extent(normals)};
  }
};

}  // namespace

std::unique_ptr<ModelStep> make_surroundings_step(Device& device, LoadedModel& loaded) {
  return std::make_unique<SurroundingsStep>(device, loaded);
}

}  // namespace relume::pass
