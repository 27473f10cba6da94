#include "pass/settings.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.hpp"
#include "base/files.hpp"

namespace relume::pass {
namespace {

constexpr std::uint32_t resets = RELUME_SETTING_RESETS_HISTORY;
constexpr std::uint32_t has_auto = RELUME_SETTING_HAS_AUTO;
constexpr std::uint32_t whole = RELUME_SETTING_WHOLE;
constexpr std::uint32_t for_linear = RELUME_SETTING_FOR_LINEAR;
constexpr std::uint32_t for_sequences = RELUME_SETTING_FOR_SEQUENCES;

constexpr std::array off_on{"off", "on"};
constexpr std::array styles{"default", "natural", "cinematic"};
constexpr std::array curves{"reinhard", "srgb", "shoulder", "shoulder-max"};
constexpr std::array edges{"drop", "clamp"};

#define FIELD(field) #field, &relume_settings::field
#define NUMBER(lowest, highest) RELUME_SETTING_NUMBER, lowest, highest, nullptr
#define SWITCH RELUME_SETTING_SWITCH, 0, 1, off_on.data()
#define CHOICE(words) RELUME_SETTING_CHOICE, 0, (words).size() - 1, (words).data()

// A name, once released, stays. docs/api.md has the same table.
constexpr auto table = std::to_array<Setting>({
    {"intensity", FIELD(intensity), NUMBER(0, 2), 0, "How much of the change to apply"},
    {"light", FIELD(light), NUMBER(0, 2), has_auto, "Strength of occlusion and bounced light, from depth"},
    {"passes", FIELD(passes), NUMBER(1, 8), whole, "How many times the models run"},
    {"model-resolution", FIELD(model_resolution), NUMBER(0.25, 1), resets,
     "Run the network on this share of each side"},
    {"style", FIELD(style), CHOICE(styles), resets, "The network's style, with its grade"},
    {"tone", FIELD(tone), NUMBER(0, 2), resets, "Strength of changes to light and colour"},
    {"structure", FIELD(structure), NUMBER(0, 2), resets, "Strength of added detail"},
    {"skin", FIELD(skin), NUMBER(0, 2), resets | has_auto, "Structure on skin; auto follows structure"},
    {"auto-mask", FIELD(auto_mask), SWITCH, resets, "Let the network find skin"},
    {"tone-channels", FIELD(tone_channels), SWITCH, resets, "Off zeroes the network's two tone inputs"},
    {"head-scale", FIELD(head_scale), NUMBER(0, 1), 0, "Factor on the network's colour output"},
    {"curve", FIELD(curve), CHOICE(curves), resets | for_linear,
     "How light becomes the picture that the network sees"},
    {"colour-strength", FIELD(colour_strength), NUMBER(0, 1), for_linear,
     "With the shoulder curves, 0 changes luminance only"},
    {"history", FIELD(history), SWITCH, for_sequences, "Use the previous frame"},
    {"disocclusion", FIELD(disocclusion), SWITCH, for_sequences, "Drop history that depth shows was hidden"},
    {"off-screen", FIELD(clamp_off_screen), CHOICE(edges), for_sequences, "History from outside the picture"},
});

#undef FIELD
#undef NUMBER
#undef SWITCH
#undef CHOICE

}  // namespace

float Setting::get(const relume_settings& settings) const {
  const float value = std::visit([&](auto pointer) { return static_cast<float>(settings.*pointer); }, member);
  const bool has_two_values = words != nullptr && highest == 1;
  return has_two_values && value != 0 ? 1 : value;
}

void Setting::set(relume_settings& settings, float value) const {
  check_range(field, value, (flags & has_auto) != 0 ? -1 : lowest, highest);
  if (std::holds_alternative<std::int32_t relume_settings::*>(member) && value != std::floor(value)) {
    fail(Fault::invalid_argument, "{} is {:g}; it must be a whole number", field, value);
  }
  std::visit(
      [&]<class Value>(Value relume_settings::* pointer) { settings.*pointer = static_cast<Value>(value); },
      member);
}

std::span<const Setting> all_settings() { return table; }

const Setting& setting_named(std::string_view name_or_field) {
  for (const Setting& setting : table) {
    if (name_or_field == setting.name || name_or_field == setting.field) return setting;
  }
  fail(Fault::invalid_argument, "'{}' is no setting", printable(name_or_field));
}

relume_settings checked(relume_settings settings) {
  settings.style = std::min<relume_style>(settings.style, RELUME_STYLE_CINEMATIC);
  for (const Setting& setting : table) setting.set(settings, setting.get(settings));
  return settings;
}

bool change_resets_history(const relume_settings& before, const relume_settings& after) {
  return std::ranges::any_of(table, [&](const Setting& setting) {
    return (setting.flags & resets) != 0 && std::abs(setting.get(after) - setting.get(before)) > 1e-5F;
  });
}

void check_range(const char* name, double value, double low, double high) {
  if (!(value >= low && value <= high)) {
    fail(Fault::invalid_argument, "{} is {:g}; it must be from {} to {}", name, value, low, high);
  }
}

}  // namespace relume::pass
