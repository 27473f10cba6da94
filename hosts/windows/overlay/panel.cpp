#include "windows/overlay/panel.hpp"

#include <fmt/core.h>
#include <imgui.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "common/text.hpp"

namespace relume::d3d12 {
namespace {

constexpr float label_width = 11;  // in font heights
constexpr float panel_width = 28;

// The first stands for the built-in one.
std::vector<std::string> models_in(const std::filesystem::path& folder) {
  std::vector<std::string> names{""};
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

// Only Skin has a word, auto, for a value; it lies one step below the range.
float number_of(const std::string& text, float automatic) {
  std::from_chars(text.data(), text.data() + text.size(), automatic);
  return automatic;
}

}  // namespace

Panel::Panel(const std::filesystem::path& folder) {
  const std::vector<std::string> flag{"off", "on"};
  rows_ = {{"Pass", "Enabled", flag},
           {"Mode", "Mode", {"inline", "async"}},
           {"Model", "Model", models_in(folder)},
           {"Resolution", "ModelResolution", {}, 0.25F, 1, 0.05F},
           {"Place by upscaler", "Placement", {"before", "after"}},
           {"Run without FSR", "BackBuffer", flag},
           {"Intensity", "Intensity", {}, 0, 2, 0.05F},
           {"Style", "Style", {"default", "natural", "cinematic"}},
           {"Tone", "Tone", {}, 0, 2, 0.05F},
           {"Structure", "Structure", {}, 0, 2, 0.05F},
           {"Skin", "Skin", {}, -0.05F, 2, 0.05F},
           {"Find skin", "AutoMask", flag},
           {"Tone channels", "ToneChannels", flag},
           {"Curve", "Curve", {"reinhard", "srgb", "shoulder", "shoulder-max"}},
           {"Colour strength", "ColourStrength", {}, 0, 1, 0.05F},
           {"History", "History", flag},
           {"Disocclusion", "Disocclusion", flag},
           {"Split view", "SplitView", flag},
           {"Split position", "SplitPosition", {}, 0, 1, 0.05F}};
}

std::string Panel::Row::value_in(const hosts::Settings& settings) const {
  const std::vector<hosts::NamedValue> values = hosts::spell(settings);
  // A model goes by its file's name; no other value has a separator in it.
  return hosts::to_text(
      hosts::to_path(std::ranges::find(values, setting, &hosts::NamedValue::name)->value).filename());
}

void Panel::Row::adjust(hosts::Settings& settings, int direction) const {
  const std::string value = value_in(settings);
  if (choices.empty()) {
    const float number =
        std::clamp((std::round(number_of(value, lowest) / step) + direction) * step, lowest, highest);
    hosts::assign(settings, setting, number < 0 ? "auto" : fmt::format("{:.2f}", number));
    return;
  }
  const auto count = std::ssize(choices);
  const auto index = std::ranges::find(choices, value) - choices.begin();
  hosts::assign(settings, setting, choices[index == count ? 0 : (index + count + direction) % count]);
}

void Panel::Row::show(hosts::Settings& settings) const {
  const std::string value = value_in(settings);
  if (!choices.empty()) {
    if (ImGui::Button(((value.empty() ? "built in" : value) + "###value").c_str(), {-1, 0}))
      adjust(settings, 1);
    return;
  }
  float number = number_of(value, lowest);
  ImGui::SetNextItemWidth(-1);
  if (ImGui::SliderFloat("###value", &number, lowest, highest, number < 0 ? "auto" : "%.2f",
                         ImGuiSliderFlags_NoInput)) {
    hosts::assign(settings, setting, number < 0 ? "auto" : fmt::format("{:.2f}", number));
  }
}

void Panel::show(const Input& input, const Status& status, hosts::Settings& settings) {
  for (const auto [key, repeated] : input.presses) {
    const Row& row = rows_[selected_];
    if (key == VK_UP || key == VK_DOWN)
      selected_ = (selected_ + (key == VK_UP ? rows_.size() - 1 : 1)) % rows_.size();
    if (repeated && !row.choices.empty()) continue;  // each choice may cost a new engine
    if (key == VK_LEFT) row.adjust(settings, -1);
    if (key == VK_RIGHT || (key == VK_RETURN && !row.choices.empty())) row.adjust(settings, 1);
  }

  const float unit = ImGui::GetFontSize();
  ImGui::SetNextWindowPos({unit, unit}, ImGuiCond_Once);
  ImGui::SetNextWindowSize({panel_width * unit, 0});
  ImGui::Begin("relume " RELUME_VERSION_TEXT, nullptr,
               ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoCollapse);
  for (std::size_t index = 0; index < rows_.size(); ++index) {
    ImGui::PushID(static_cast<int>(index));
    ImGui::AlignTextToFramePadding();
    if (ImGui::Selectable(rows_[index].label, index == selected_, 0, {(label_width - 1) * unit, 0}))
      selected_ = index;
    ImGui::SameLine(label_width * unit);
    rows_[index].show(settings);
    ImGui::PopID();
  }
  // Below the rows, which then stay where they are as its length changes.
  ImGui::Separator();
  const bool idle = !status.idle_reason.empty();
  ImGui::PushStyleColor(ImGuiCol_Text, idle ? ImVec4{1, 0.8F, 0.3F, 1} : ImVec4{0.5F, 1, 0.5F, 1});
  ImGui::TextWrapped("%s%s", idle ? "Idle: " : "", (idle ? status.idle_reason : status.running).c_str());
  ImGui::PopStyleColor();
  ImGui::TextDisabled("Arrows and Enter change a row; %s closes", settings.overlay_key.name.c_str());
  ImGui::End();
}

}  // namespace relume::d3d12
