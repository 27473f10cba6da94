#pragma once

#include <deque>
#include <functional>

#include "pass/model_step.hpp"

namespace relume::pass {

using WeightsOf = std::function<std::shared_ptr<const Weights>(const std::shared_ptr<const Model>&)>;

// What a pass runs.
struct Models {
  static constexpr std::size_t most = 8;

  std::vector<std::shared_ptr<const Model>> list;
  std::shared_ptr<const Model> (*light)() =
      nullptr;  // goes first when the settings ask for light and the list has none

  [[nodiscard]] bool lists_light() const;
  [[nodiscard]] bool adds_light(const relume_settings& settings) const;
  [[nodiscard]] bool wants_depth(const relume_settings& settings) const;

  // A model of DLSS-NR's kind finishes its change at its own size if it runs alone.
  [[nodiscard]] Size kept_size(const Frame& frame) const;

  // Whether a change of the setting could change the result.
  [[nodiscard]] bool obey(std::string_view setting, const relume_settings& settings) const;
};

// A step for each model in each pass through the list, made when a frame first needs it.
class StepList {
 public:
  StepList(Device& device, Models models, WeightsOf weights_of);

  [[nodiscard]] const Models& models() const { return models_; }
  void make_steps_for(const Frame& frame);

  // Those that have work in this frame, in order. False if some have not been made.
  bool choose(const Frame& frame, std::vector<ModelStep*>& steps) const;

  // A step that sits a frame out has no history for the next.
  void forget_all_but(const std::vector<ModelStep*>& steps);

 private:
  LoadedModel& load(const std::shared_ptr<const Model>& model);
  [[nodiscard]] std::size_t count_for(const Frame& frame) const {
    return models_.list.size() * frame.settings.passes;
  }

  Device& device_;
  Models models_;
  WeightsOf weights_of_;
  std::deque<LoadedModel> loaded_;  // the list's, and then the added light
  std::vector<std::unique_ptr<ModelStep>> listed_;
  std::unique_ptr<ModelStep> added_light_;
};

}  // namespace relume::pass
