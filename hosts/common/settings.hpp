// What a player can set, in any game host. docs/settings.md describes each setting.
#pragma once

#include <relume/relume.h>

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "common/keys.hpp"

namespace relume::hosts {

inline constexpr int settings_version = 1;

enum class Choice { automatic, off, on };
enum class Placement { before_upscaler, after_upscaler };
enum class ColourEncoding { automatic, display, linear, scrgb, pq };

struct Settings {
  bool enabled = true;

  // A change to one of these loads the model again.
  relume_mode mode = RELUME_MODE_INLINE;
  int wait_limit_ms = 200;
  std::string model;  // see models_in(); empty for clarity, and light where the upscaler gives depth
  std::string network;
  std::string device = "auto";
  std::string hip_runtime;
  bool zero_copy = true;
  bool shared_semaphores = true;  // Vulkan only

  relume_settings look = relume_settings_init();  // for relume_pass_configure
  float exposure = 0;                             // 0: the game's, else metered
  ColourEncoding encoding = ColourEncoding::automatic;

  Choice copy_shader = Choice::automatic;  // Vulkan only; read for each new swap chain

  // Where the host has to find the depth by itself.
  int depth_buffer = 0;  // counted from 1; 0: its own choice
  Choice depth_upside_down = Choice::automatic;
  bool show_depth = false;

  // Direct3D 12 only.
  Placement placement = Placement::before_upscaler;
  bool back_buffer = false;
  bool use_fsr = true;
  bool use_depth = true;
  bool use_game_exposure = true;
  bool use_pre_exposure = true;
  bool history_before_upscaler = true;

  bool split_view = false;
  float split_position = 0.5F;  // the share of the width, from the left, that stays untouched
  bool notices = true;          // Vulkan only
  Key overlay_key = *find_key("End");
  Key toggle_key = *find_key("Pause");
  Key split_key;

  int dump_frames = 0;
  std::string dump_folder;  // empty: "dumps" beside the log
};

const char* name_of(relume_mode mode);
relume_encoding encoding_in_force(const Settings& settings, relume_encoding as_the_game_says);

// One row of the table of settings. With neither words nor a range, it is free text or a key.
struct Setting {
  std::string name;  // as relume.ini spells it
  std::vector<std::string> words;
  float lowest = 0;
  float highest = 0;
  bool has_auto = false;  // besides its range
  bool is_whole = false;
  bool is_path = false;
  std::function<std::string(const Settings&)> spell;
  std::function<std::string(Settings&, std::string_view)> assign;  // as assign() below
};

// The hosts' own, and the library's for the look.
const std::vector<Setting>& all_settings();
const Setting* find_setting(std::string_view name);

struct NamedValue {
  std::string name;
  std::string value;
  bool operator==(const NamedValue&) const = default;
};

std::vector<NamedValue> differences(const Settings& from, const Settings& to);

// Returns what was wrong with the value and what was done about it; empty if it was taken as it stands.
std::string assign(Settings& settings, std::string_view name, std::string_view value);

// The Model setting lists its models between bars.
std::vector<std::string> models_in(const std::string& setting, const std::filesystem::path& folder = {});
std::string model_setting(const std::vector<std::string>& models);

// Whether the settings alone say that light is to run.
bool names_light(const Settings& settings);

// Makes each path a full_path(). A built-in model keeps its name, unless the folder has a file of that name.
void anchor_paths(Settings& settings, const std::filesystem::path& folder);

}  // namespace relume::hosts
