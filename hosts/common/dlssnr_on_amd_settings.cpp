#include "common/dlssnr_on_amd_settings.hpp"

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <utility>

#include "common/text.hpp"

namespace relume::hosts {
namespace {

constexpr std::pair<const char*, const char*> renamed[] = {
    {"Enabled", "Enabled"},
    {"LocalTone", "Tone"},
    {"LocalStructure", "Structure"},
    {"SkinStructure", "Skin"},
    {"UseAutoMask", "AutoMask"},
    {"ToneChannels", "ToneChannels"},
    {"Scale", "HeadScale"},
    {"Temporal", "History"},
    {"ToneCurve", "Curve"},
    {"UseGameExposure", "UseGameExposure"},
    {"UsePreExposure", "UsePreExposure"},
    {"UseFsrInputs", "UseFsr"},
    {"UseDepth", "UseDepth"},
    {"Interop", "ZeroCopy"},
    {"PreHistory", "HistoryBeforeUpscaler"},
    {"InlineWaitMs", "WaitLimitMs"},
    {"OverlayKey", "OverlayKey"},
};

// That tool numbers its choices, from `first`.
std::string assign_numbered(Settings& settings, const char* name, std::string_view value, int first,
                            std::initializer_list<const char*> words) {
  const std::string word = lower_case(value);
  int number = word == "true" || word == "on" || word == "yes" ? 1 : 0;
  const bool is_flag = number == 1 || word == "false" || word == "off" || word == "no";
  if (!is_flag && std::from_chars(word.data(), word.data() + word.size(), number).ec != std::errc()) {
    return assign(settings, name, value);
  }
  const int nearest = std::clamp(number, first, first + static_cast<int>(words.size()) - 1);
  assign(settings, name, words.begin()[nearest - first]);
  return nearest == number ? "" : "out of range; using " + std::to_string(nearest);
}

}  // namespace

void assign_dlssnr_on_amd_defaults(Settings& settings) {
  settings.look.tone = 0;
  settings.look.tone_channels = 0;
  settings.history_before_upscaler = false;
}

std::string assign_dlssnr_on_amd(Settings& settings, std::string_view name, std::string_view value) {
  const auto is = [&](const char* known) { return same_name(known, name); };
  for (const auto& [theirs, ours] : renamed) {
    if (is(theirs)) return assign(settings, ours, value);
  }
  if (is("Style")) return assign_numbered(settings, "Style", value, 0, {"default", "natural", "cinematic"});
  if (is("Tonemap")) return assign_numbered(settings, "Encoding", value, -1, {"auto", "display", "linear"});
  if (is("PreUpscale")) return assign_numbered(settings, "Placement", value, 0, {"after", "before"});
  if (is("Async")) return assign_numbered(settings, "Mode", value, 0, {"inline", "async"});
  if (is("Inline")) return assign_numbered(settings, "Mode", value, 0, {"async", "inline"});
  if (is("HipDevice")) {
    return assign(settings, "Device",
                  value.empty() || value[0] == '-' ? "auto" : "hip:" + std::string(value));
  }
  const bool lifts = is("ToneLift") && value.find_first_of("123456789") != std::string_view::npos;
  return lifts || (is("Quality") && !same_name(value, "fast")) ? "relume has no such setting; ignored" : "";
}

}  // namespace relume::hosts
