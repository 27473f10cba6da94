#include "overlay/panel.hpp"

#include <fmt/core.h>
#include <imgui.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <relume/relume.hpp>

#include "common/text.hpp"

namespace relume::overlay {
namespace {

constexpr float label_width = 11;  // in font heights
constexpr float panel_width = 28;
constexpr float step = 0.05F;

// The first stands for the default.
std::vector<std::string> models_to_offer(const std::filesystem::path& folder) {
  std::vector<std::string> names{"", "clarity", "light"};
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error); !error && entry != end(entry);
       entry.increment(error)) {
    const std::string name = hosts::to_text(entry->path().filename());
    const std::string lower = hosts::lower_case(name);
    if (lower == "nvngx_dlssnr.dll" || lower == "dlssnr_on_amd_weights.bin" ||
        lower.ends_with(".safetensors"))
      names.push_back(name);
  }
  return names;
}

float number_of(const std::string& text, float automatic) {
  std::from_chars(text.data(), text.data() + text.size(), automatic);
  return automatic;
}

void switch_light(hosts::Settings& settings) { settings.look.light = hosts::names_light(settings) ? 0 : 1; }

}  // namespace

Panel::Panel(const hosts::Host& host) : offers_light_(host.finds_depth) {
  using hosts::find_setting;
  rows_ = {{find_setting("Enabled"), "Run the pass"},
           {find_setting("Mode"), "Wait for each frame's result, or take the newest", {"inline", "async"}},
           {find_setting("Model"), "The weights, from those beside the game's settings",
            models_to_offer(host.settings_folder)}};
  if (host.sees_upscalers) {
    rows_.push_back({find_setting("Placement"), "Run before or after the upscaler"});
    rows_.push_back({find_setting("BackBuffer"), "Without FSR, run on the finished picture"});
  }
  for (const relume_setting_info& look : api::list_settings()) {
    // The panel could not lead back to a default that lies between its steps.
    const bool is_on_a_step = std::abs(std::remainder(look.default_value, step)) < 1e-4F;
    if (is_on_a_step) rows_.push_back({find_setting(look.name), look.summary});
  }
  rows_.push_back({find_setting("SplitView"), "Leave the left of the picture untouched"});
  rows_.push_back({find_setting("SplitPosition"), "That part's share of the width"});
  if (host.finds_depth) {
    rows_.push_back({find_setting("ShowDepth"), "Show the depth that light gets: near is bright"});
    rows_.push_back({find_setting("DepthBuffer"), "Which of the game's depth buffers is the scene's"});
    rows_.push_back({find_setting("DepthUpsideDown"), "For a game that draws its scene upside down"});
  }
}

float Panel::Row::step_size() const { return setting->is_whole ? 1 : step; }

// "auto" lies one step below the range.
float Panel::Row::lowest() const { return setting->lowest - (setting->has_auto ? step_size() : 0); }

std::string Panel::Row::value_in(const hosts::Settings& settings) const {
  const std::string value = setting->spell(settings);
  return setting->is_path ? hosts::to_text(hosts::to_path(value).filename()) : value;
}

void Panel::Row::set_number(hosts::Settings& settings, float number) const {
  const bool is_auto = setting->has_auto && number < setting->lowest;
  setting->assign(settings, is_auto ? "auto" : fmt::format("{:.{}f}", number, setting->is_whole ? 0 : 2));
}

void Panel::Row::adjust(hosts::Settings& settings, int direction) const {
  const std::string value = value_in(settings);
  const float size = step_size();
  if (choices.empty())
    return set_number(settings, (std::round(number_of(value, lowest()) / size) + direction) * size);
  const auto count = std::ssize(choices);
  const auto index = std::ranges::find(choices, value) - choices.begin();
  setting->assign(settings, choices[index == count ? 0 : (index + count + direction) % count]);
}

void Panel::Row::show(hosts::Settings& settings) const {
  const std::string value = value_in(settings);
  if (!choices.empty()) {
    const std::string label = (value.empty() ? "built in" : value) + "###value";
    if (ImGui::Button(label.c_str(), {-1, 0})) adjust(settings, 1);
    return;
  }
  float number = number_of(value, lowest());
  ImGui::SetNextItemWidth(-1);
  if (ImGui::SliderFloat("###value", &number, lowest(), setting->highest,
                         value == "auto"     ? "auto"
                         : setting->is_whole ? "%.0f"
                                             : "%.2f",
                         ImGuiSliderFlags_NoInput)) {
    set_number(settings, number);
  }
}

void Panel::show(const Input& input, const hosts::Status& status, hosts::Settings& settings) {
  using enum Input::Action;
  for (const auto& [key, action, repeated] : input.presses) {
    const Row& row = rows_[selected_];
    if (action == up) selected_ = (selected_ + rows_.size() - 1) % rows_.size();
    if (action == down) selected_ = (selected_ + 1) % rows_.size();
    if (repeated && !row.choices.empty()) continue;  // each choice may load a model
    if (action == left) row.adjust(settings, -1);
    if (action == right || (action == enter && !row.choices.empty())) row.adjust(settings, 1);
    if (action == enter && !repeated && row.setting->name == "Light") switch_light(settings);
  }

  const auto is_ignored = [&](std::size_t index) {
    return std::ranges::count(status.ignored, rows_[index].setting) > 0;
  };
  const float unit = ImGui::GetFontSize();
  ImGui::SetNextWindowPos({unit, unit}, ImGuiCond_Once);
  ImGui::SetNextWindowSize({panel_width * unit, 0});
  ImGui::Begin("relume " RELUME_VERSION_TEXT, nullptr,
               ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoCollapse);
  // On a small screen the rows scroll, so that the status stays in sight.
  const float all_rows = static_cast<float>(rows_.size()) * ImGui::GetFrameHeightWithSpacing();
  ImGui::BeginChild("rows",
                    {0, std::min(all_rows, std::max(ImGui::GetIO().DisplaySize.y - 16 * unit, 6 * unit))});
  for (std::size_t index = 0; index < rows_.size(); ++index) {
    ImGui::PushID(static_cast<int>(index));
    ImGui::PushStyleVar(ImGuiStyleVar_Alpha, is_ignored(index) ? 0.4F : 1);
    ImGui::AlignTextToFramePadding();
    const char* name = rows_[index].setting->name.c_str();
    if (ImGui::Selectable(name, index == selected_, 0, {(label_width - 1) * unit, 0})) selected_ = index;
    if (index == selected_ && !input.presses.empty()) ImGui::SetScrollHereY();
    ImGui::SameLine((label_width - 0.5F) * unit);
    rows_[index].show(settings);
    ImGui::PopStyleVar();
    ImGui::PopID();
  }
  ImGui::EndChild();
  // Below the rows, which then stay where they are as these change their length.
  if (offers_light_ &&
      ImGui::Button(hosts::names_light(settings) ? "Turn light off" : "Turn light on", {-1, 0}))
    switch_light(settings);
  ImGui::TextWrapped("%s", is_ignored(selected_) ? "This model ignores it" : rows_[selected_].summary);
  ImGui::Separator();
  const bool idle = !status.idle_reason.empty();
  ImGui::PushStyleColor(ImGuiCol_Text, idle ? ImVec4{1, 0.8F, 0.3F, 1} : ImVec4{0.5F, 1, 0.5F, 1});
  ImGui::TextWrapped("%s%s", idle ? "Idle: " : "", (idle ? status.idle_reason : status.running).c_str());
  ImGui::PopStyleColor();
  if (!status.route.empty()) ImGui::TextWrapped("Route: %s", status.route.c_str());
  if (!status.depth.empty()) ImGui::TextWrapped("Depth: %s", status.depth.c_str());
  ImGui::TextDisabled("Arrows and Enter change a row; %s closes", settings.overlay_key.name.c_str());
  ImGui::End();
}

}  // namespace relume::overlay
