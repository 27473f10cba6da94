#include "common/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <initializer_list>

#include "common/text.hpp"

namespace relume::hosts {
namespace {

using Words = std::initializer_list<const char*>;  // in the order of the values, from 0

constexpr Words mode_names{"offline", "inline", "async"};

// The one list of the settings' names and ranges. A name, once released, stays.
template <class AnySettings, class Visitor>
void visit(AnySettings& settings, Visitor& each) {
  auto& look = settings.look;
  each.flag("Enabled", settings.enabled);
  each.choice("Mode", settings.mode, mode_names);
  each.number("WaitLimitMs", settings.wait_limit_ms, 50, 1000);
  each.text("Model", settings.model);
  each.word("Network", settings.network);
  each.word("Device", settings.device);
  each.text("HipRuntime", settings.hip_runtime);
  each.flag("ZeroCopy", settings.zero_copy);
  each.flag("SharedSemaphores", settings.shared_semaphores);
  each.flag_or_auto("CopyShader", settings.copy_shader);

  each.number("ModelResolution", look.model_resolution, 0.25, 1);
  each.number("Intensity", look.intensity, 0, 2);
  each.choice("Style", look.style, {"default", "natural", "cinematic"});
  each.number("Tone", look.tone, 0, 2);
  each.number("Structure", look.structure, 0, 2);
  each.number_or_auto("Skin", look.skin, 0, 2, -1);
  each.flag("AutoMask", look.auto_mask);
  each.flag("ToneChannels", look.tone_channels);
  each.number("HeadScale", look.head_scale, 0, 1);
  each.choice("Curve", look.curve, {"reinhard", "srgb", "shoulder", "shoulder-max"});
  each.number("ColourStrength", look.colour_strength, 0, 1);
  each.number_or_auto("Exposure", settings.exposure, 0x1p-16, 0x1p14, 0);
  each.choice("Encoding", settings.encoding, {"auto", "display", "linear"});
  each.flag("History", look.history);
  each.flag("Disocclusion", look.disocclusion);
  each.choice("OffScreen", look.clamp_off_screen, {"drop", "clamp"});

  each.choice("Placement", settings.placement, {"before", "after"});
  each.flag("BackBuffer", settings.back_buffer);
  each.flag("UseFsr", settings.use_fsr);
  each.flag("UseDepth", settings.use_depth);
  each.flag("UseGameExposure", settings.use_game_exposure);
  each.flag("UsePreExposure", settings.use_pre_exposure);
  each.flag("HistoryBeforeUpscaler", settings.history_before_upscaler);

  each.flag("SplitView", settings.split_view);
  each.number("SplitPosition", settings.split_position, 0, 1);
  each.key("OverlayKey", settings.overlay_key);
  each.key("ToggleKey", settings.toggle_key);
  each.key("SplitKey", settings.split_key);
  each.number("DumpFrames", settings.dump_frames, 0, 1000);
  each.text("DumpFolder", settings.dump_folder);
}

struct Speller {
  std::vector<NamedValue> values;

  void text(const char* name, const std::string& value) { values.push_back({name, value}); }
  void word(const char* name, const std::string& value) { text(name, value); }
  void key(const char* name, const Key& value) { text(name, value.name); }
  void flag(const char* name, bool value) { text(name, value ? "on" : "off"); }
  void flag_or_auto(const char* name, Choice value) { choice(name, value, {"auto", "off", "on"}); }
  void choice(const char* name, auto value, Words words) {
    text(name, words.begin()[std::min(static_cast<std::size_t>(value), words.size() - 1)]);
  }
  void number(const char* name, auto value, double, double) { text(name, fmt::format("{}", value)); }
  void number_or_auto(const char* name, float value, double, double, float automatic) {
    text(name, value == automatic ? "auto" : fmt::format("{}", value));
  }
};

// A decimal comma is as good as a point, and 50% is 0.5.
std::optional<double> parse_number(std::string text) {
  std::ranges::replace(text, ',', '.');
  const bool percent = text.ends_with('%');
  if (percent) text.erase(text.find_last_not_of("% ") + 1);
  const char* const end = text.data() + text.size();
  double number = 0;
  const auto parsed = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, number);
  if (parsed.ec != std::errc() || parsed.ptr != end || std::isnan(number)) return std::nullopt;
  return percent ? number / 100 : number;
}

class Reader {
 public:
  Reader(std::string_view name, std::string_view value) : name_(name), value_(value) {
    // Only a path can hold a comment sign.
    word_ = lower_case(value.substr(0, value.find_first_of(";#")));
  }

  std::string complaint = "not a setting; ignored";

  void text(const char* name, std::string& value) {
    if (is(name)) value = value_;
  }
  void word(const char* name, std::string& value) {
    if (is(name)) value = word_;
  }
  void key(const char* name, Key& value) {
    if (!is(name)) return;
    if (const auto key = find_key(word_.empty() ? "none" : word_)) {
      value = *key;
    } else {
      complaint = "not a key such as End, F10 or none; ignored";
    }
  }
  void flag(const char* name, auto& value) {
    if (!is(name)) return;
    if (const auto on = switch_position()) {
      value = *on;
    } else {
      complaint = "neither on nor off; ignored";
    }
  }
  void flag_or_auto(const char* name, Choice& value) {
    if (!is(name)) return;
    if (word_ == "auto") {
      value = Choice::automatic;
    } else if (const auto on = switch_position()) {
      value = *on ? Choice::on : Choice::off;
    } else {
      complaint = "none of auto, on, off; ignored";
    }
  }
  template <class Value>
  void choice(const char* name, Value& value, Words words) {
    if (!is(name)) return;
    if (const auto index = position(words)) {
      value = static_cast<Value>(*index);
    } else {
      complaint = fmt::format("none of {}; ignored", fmt::join(words, ", "));
    }
  }
  template <class Value>
  void number(const char* name, Value& value, double lowest, double highest) {
    if (!is(name)) return;
    const auto number = parse_number(word_);
    if (!number) {
      complaint = "not a number; ignored";
      return;
    }
    value = static_cast<Value>(std::clamp(*number, lowest, highest));
    if (*number < lowest || *number > highest) {
      complaint = fmt::format("not from {:g} to {:g}; using {}", lowest, highest, value);
    }
  }
  void number_or_auto(const char* name, float& value, double lowest, double highest, float automatic) {
    if (!is(name)) return;
    if (word_ == "auto" || parse_number(word_) == automatic) {
      value = automatic;
    } else {
      number(name, value, lowest, highest);
    }
  }

 private:
  bool is(const char* name) {
    if (!same_name(name, name_)) return false;
    complaint.clear();
    return true;
  }

  [[nodiscard]] std::optional<std::ptrdiff_t> position(Words words) const {
    const auto* match = std::ranges::find_if(words, [&](const char* word) { return same_name(word, word_); });
    return match == words.end() ? std::nullopt : std::optional(match - words.begin());
  }

  [[nodiscard]] std::optional<bool> switch_position() const {
    if (const auto number = parse_number(word_)) return *number != 0;
    const auto index = position({"off", "on", "false", "true", "no", "yes", "disabled", "enabled"});
    return index ? std::optional(*index % 2 != 0) : std::nullopt;
  }

  std::string_view name_;
  std::string_view value_;
  std::string word_;
};

}  // namespace

const char* name_of(relume_mode mode) { return mode_names.begin()[mode]; }

std::vector<NamedValue> spell(const Settings& settings) {
  Speller speller;
  visit(settings, speller);
  return speller.values;
}

std::vector<NamedValue> differences(const Settings& from, const Settings& to) {
  std::vector<NamedValue> values = spell(to);
  std::erase_if(values, [old = spell(from)](const NamedValue& value) {
    return std::ranges::find(old, value) != old.end();
  });
  return values;
}

std::string assign(Settings& settings, std::string_view name, std::string_view value) {
  Reader reader(name, value);
  visit(settings, reader);
  if (settings.device.empty()) settings.device = "auto";
  if (settings.network == "auto") settings.network.clear();
  return reader.complaint;
}

}  // namespace relume::hosts
