#include "common/settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>
#include <relume/relume.hpp>

#include "common/text.hpp"

namespace relume::hosts {
namespace {

using Words = std::vector<std::string>;  // in the order of the values, from 0

constexpr std::array mode_names{"offline", "inline", "async"};

// Only a path can hold a comment sign.
std::string word_in(std::string_view value) { return lower_case(value.substr(0, value.find_first_of(";#"))); }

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

// The many ways to say on and off; any other word stays.
std::string switch_position(const std::string& word) {
  if (const auto number = parse_number(word)) return *number != 0 ? "on" : "off";
  if (word == "true" || word == "yes" || word == "enabled") return "on";
  return word == "false" || word == "no" || word == "disabled" ? "off" : word;
}

// A member of Settings, or of its look, that holds a number, a switch or a choice.
struct Field {
  std::function<float(const Settings&)> get;
  std::function<void(Settings&, float)> set;

  template <class Value>
  Field(Value Settings::* member)
      : get([=](const Settings& settings) { return static_cast<float>(settings.*member); }),
        set([=](Settings& settings, float value) { settings.*member = static_cast<Value>(value); }) {}

  Field(const relume_setting_info& look)
      : get([name = look.name](const Settings& settings) { return api::get_setting(settings.look, name); }),
        set([name = look.name](Settings& settings, float value) {
          api::set_setting(settings.look, name, value);
        }) {}
};

Setting number(std::string name, const Field& field, float lowest, float highest,
               std::optional<float> automatic = {}, bool is_whole = false) {
  Setting setting{.name = std::move(name),
                  .lowest = lowest,
                  .highest = highest,
                  .has_auto = bool{automatic},
                  .is_whole = is_whole};
  setting.spell = [=](const Settings& settings) {
    return field.get(settings) == automatic ? "auto" : fmt::format("{}", field.get(settings));
  };
  setting.assign = [=](Settings& settings, std::string_view value) -> std::string {
    const std::string word = word_in(value);
    const auto given = word == "auto" ? std::optional<double>(automatic) : parse_number(word);
    if (!given) return "not a number; ignored";
    if (is_whole && *given != std::round(*given)) return "not a whole number; ignored";
    const double taken = given == automatic ? *given : std::clamp<double>(*given, lowest, highest);
    field.set(settings, static_cast<float>(taken));
    if (taken == *given) return "";
    return fmt::format("not from {:g} to {:g}; using {}", lowest, highest, field.get(settings));
  };
  return setting;
}

Setting choice(std::string name, const Field& field, const Words& words = {"off", "on"}) {
  Setting setting{.name = std::move(name), .words = words};
  setting.spell = [=](const Settings& settings) {
    return words[std::min(static_cast<std::size_t>(field.get(settings)), words.size() - 1)];
  };
  setting.assign = [=](Settings& settings, std::string_view value) -> std::string {
    const auto match = std::ranges::find(words, bare_name(switch_position(word_in(value))), bare_name);
    if (match == words.end()) return fmt::format("none of {}; ignored", fmt::join(words, ", "));
    field.set(settings, static_cast<float>(match - words.begin()));
    return "";
  };
  return setting;
}

Setting path(std::string name, std::string Settings::* member) {
  return {.name = std::move(name),
          .is_path = true,
          .spell = [=](const Settings& settings) { return settings.*member; },
          .assign =
              [=](Settings& settings, std::string_view value) {
                settings.*member = value;
                return std::string();
              }};
}

// Both "auto" and nothing stand for the default.
Setting word(std::string name, std::string Settings::* member) {
  return {.name = std::move(name),
          .spell = [=](const Settings& settings) { return settings.*member; },
          .assign =
              [=](Settings& settings, std::string_view value) {
                const std::string word = word_in(value);
                settings.*member = word.empty() || word == "auto" ? Settings().*member : word;
                return std::string();
              }};
}

Setting key(std::string name, Key Settings::* member) {
  return {.name = std::move(name),
          .spell = [=](const Settings& settings) { return (settings.*member).name; },
          .assign = [=](Settings& settings, std::string_view value) -> std::string {
            const std::string word = word_in(value);
            const std::optional<Key> found = find_key(word.empty() ? "none" : word);
            if (!found) return "not a key such as End, F10 or none; ignored";
            settings.*member = *found;
            return "";
          }};
}

// The library's "head-scale" is HeadScale here.
Setting look_setting(const relume_setting_info& info) {
  std::string name;
  for (const char* letter = info.name; *letter != 0; ++letter) {
    const bool starts_word = letter == info.name || letter[-1] == '-';
    if (*letter != '-') name += starts_word ? upper_case({letter, 1})[0] : *letter;
  }
  if (info.words != nullptr)
    return choice(name, info, {info.words, info.words + std::lround(info.highest) + 1});
  const bool has_auto = (info.flags & RELUME_SETTING_HAS_AUTO) != 0;
  return number(name, info, info.lowest, info.highest, has_auto ? std::optional(-1.0F) : std::nullopt,
                (info.flags & RELUME_SETTING_WHOLE) != 0);
}

// A name, once released, stays.
std::vector<Setting> make_table() {
  std::vector<Setting> table{
      choice("Enabled", &Settings::enabled),
      choice("Mode", &Settings::mode, {mode_names.begin(), mode_names.end()}),
      number("WaitLimitMs", &Settings::wait_limit_ms, 50, 1000),
      path("Model", &Settings::model),
      word("Network", &Settings::network),
      word("Device", &Settings::device),
      path("HipRuntime", &Settings::hip_runtime),
      choice("ZeroCopy", &Settings::zero_copy),
      choice("SharedSemaphores", &Settings::shared_semaphores),
      choice("CopyShader", &Settings::copy_shader, {"auto", "off", "on"}),
  };
  for (const relume_setting_info& info : api::list_settings()) table.push_back(look_setting(info));
  table.insert(table.end(),
               {
                   number("Exposure", &Settings::exposure, 0x1p-16, 0x1p14, 0),
                   choice("Encoding", &Settings::encoding, {"auto", "display", "linear", "scrgb", "pq"}),
                   choice("Placement", &Settings::placement, {"before", "after"}),
                   choice("BackBuffer", &Settings::back_buffer),
                   choice("UseFsr", &Settings::use_fsr),
                   choice("UseDepth", &Settings::use_depth),
                   choice("UseGameExposure", &Settings::use_game_exposure),
                   choice("UsePreExposure", &Settings::use_pre_exposure),
                   choice("HistoryBeforeUpscaler", &Settings::history_before_upscaler),
                   number("DepthBuffer", &Settings::depth_buffer, 1, 16, 0, true),
                   choice("DepthUpsideDown", &Settings::depth_upside_down, {"auto", "off", "on"}),
                   choice("ShowDepth", &Settings::show_depth),
                   choice("SplitView", &Settings::split_view),
                   choice("Notices", &Settings::notices),
                   number("SplitPosition", &Settings::split_position, 0, 1),
                   key("OverlayKey", &Settings::overlay_key),
                   key("ToggleKey", &Settings::toggle_key),
                   key("SplitKey", &Settings::split_key),
                   number("DumpFrames", &Settings::dump_frames, 0, 1000),
                   path("DumpFolder", &Settings::dump_folder),
               });
  return table;
}

}  // namespace

relume_encoding encoding_in_force(const Settings& settings, relume_encoding as_the_game_says) {
  const relume_encoding by_setting[] = {as_the_game_says, RELUME_ENCODING_DISPLAY, RELUME_ENCODING_LINEAR,
                                        RELUME_ENCODING_SCRGB, RELUME_ENCODING_PQ};
  return by_setting[static_cast<int>(settings.encoding)];
}

const char* name_of(relume_mode mode) { return mode_names.at(mode); }

const std::vector<Setting>& all_settings() {
  // Never destroyed: a session's thread may be reading a file while the game exits.
  static const auto& table = *new std::vector<Setting>(make_table());
  return table;
}

const Setting* find_setting(std::string_view name) {
  const auto found = std::ranges::find(all_settings(), bare_name(name),
                                       [](const Setting& setting) { return lower_case(setting.name); });
  return found == all_settings().end() ? nullptr : &*found;
}

std::vector<NamedValue> differences(const Settings& from, const Settings& to) {
  std::vector<NamedValue> values;
  for (const Setting& setting : all_settings()) {
    if (setting.spell(from) != setting.spell(to)) values.push_back({setting.name, setting.spell(to)});
  }
  return values;
}

std::string assign(Settings& settings, std::string_view name, std::string_view value) {
  const Setting* setting = find_setting(name);
  return setting != nullptr ? setting->assign(settings, value) : "not a setting; ignored";
}

std::vector<std::string> models_in(const std::string& setting, const std::filesystem::path& folder) {
  if (std::error_code ignored; exists(to_path(full_path(setting, folder)), ignored)) return {setting};
  std::vector<std::string> models;
  boost::split(models, setting, [](char letter) { return letter == '|'; });
  for (std::string& model : models) boost::trim(model, std::locale::classic());
  std::erase(models, "");
  return models;
}

std::string model_setting(const std::vector<std::string>& models) {
  return fmt::format("{}", fmt::join(models, " | "));
}

bool names_light(const Settings& settings) {
  return settings.look.light > 0 ||
         (settings.look.light < 0 && std::ranges::count(models_in(settings.model), "light") > 0);
}

void anchor_paths(Settings& settings, const std::filesystem::path& folder) {
  std::vector<std::string> models = models_in(settings.model, folder);
  for (std::string& model : models) {
    std::error_code ignored;
    const std::filesystem::path file = to_path(full_path(model, folder));
    const bool is_taken = is_regular_file(file, ignored) || exists(file / "manifest.json", ignored);
    const std::string word = lower_case(model);
    model = !is_taken && (word == "clarity" || word == "light") ? word : to_text(file);
  }
  for (const Setting& setting : all_settings()) {
    if (setting.is_path) setting.assign(settings, full_path(setting.spell(settings), folder));
  }
  settings.model = model_setting(models);
}

}  // namespace relume::hosts
