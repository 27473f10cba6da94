#include "pass/step_list.hpp"

#include <algorithm>

namespace relume::pass {

bool Models::lists_light() const {
  return std::ranges::any_of(list, [](const auto& model) { return model->form.needs_depth(); });
}

bool Models::adds_light(const relume_settings& settings) const {
  return settings.light > 0 && light != nullptr && !lists_light();
}

bool Models::wants_depth(const relume_settings& settings) const {
  return adds_light(settings) || (lists_light() && settings.light != 0);
}

Size Models::kept_size(const Frame& frame) const {
  const Form& form = list.front()->form;
  const bool is_alone = list.size() * frame.settings.passes == 1 && !adds_light(frame.settings);
  return is_alone && form.lanes == Form::Lanes::colour && form.size.area() == 0 ? frame.model_size()
                                                                                : frame.size();
}

bool Models::obey(std::string_view setting, const relume_settings& settings) const {
  if (setting == "tone" && settings.style != RELUME_STYLE_DEFAULT) return true;  // the strength of the grade
  return std::ranges::any_of(list, [&](const auto& model) {
    const Form& form = model->form;
    if (setting == "model-resolution") return form.size.area() == 0;
    if (setting == "disocclusion") return !form.needs_depth();
    return std::ranges::count(Form::all_controls, setting) == 0 ||
           std::ranges::count(form.controls, setting) > 0;
  });
}

StepList::StepList(Device& device, Models models, WeightsOf weights_of)
    : device_(device), models_(std::move(models)), weights_of_(std::move(weights_of)) {
  for (const auto& model : models_.list) load(model);
}

LoadedModel& StepList::load(const std::shared_ptr<const Model>& model) {
  device_.compile_stages(ModelStep::stages_of(model->form));
  return loaded_.emplace_back(model, weights_of_(model));
}

void StepList::make_steps_for(const Frame& frame) {
  while (listed_.size() < count_for(frame)) {
    listed_.push_back(ModelStep::make(device_, loaded_[listed_.size() % models_.list.size()]));
  }
  if (added_light_ || !models_.adds_light(frame.settings) || !frame.has(depth)) return;
  added_light_ = ModelStep::make(device_, load(models_.light()));
}

bool StepList::choose(const Frame& frame, std::vector<ModelStep*>& steps) const {
  const bool lights = models_.wants_depth(frame.settings) && frame.has(depth);
  const bool adds_light = lights && !models_.lists_light();
  if (listed_.size() < count_for(frame) || (adds_light && !added_light_)) return false;
  steps.clear();
  if (adds_light) steps.push_back(added_light_.get());
  for (std::size_t index = 0; index < count_for(frame); ++index) {
    if (lights || !models_.list[index % models_.list.size()]->form.needs_depth())
      steps.push_back(listed_[index].get());
  }
  return true;
}

void StepList::forget_all_but(const std::vector<ModelStep*>& steps) {
  const auto forget_unless_chosen = [&](const std::unique_ptr<ModelStep>& step) {
    if (step && std::ranges::count(steps, step.get()) == 0) step->forget();
  };
  std::ranges::for_each(listed_, forget_unless_chosen);
  forget_unless_chosen(added_light_);
}

}  // namespace relume::pass
