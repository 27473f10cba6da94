#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/log.hpp"
#include "common/settings.hpp"

namespace relume::hosts {

// The variable that overrides a setting: RELUME_MODEL_RESOLUTION for ModelResolution.
std::string variable_for(std::string_view name);
std::vector<NamedValue> settings_in_environment();

// A relume.ini with the version and every setting that is not at its default; the rest are comments.
std::string new_settings_file(const Settings& settings);

// The settings in force. Later sources win: the defaults, `shared_folder`'s relume.ini, `folder`'s relume.ini
// (or else its dlssnr_on_amd.ini), and `overrides`. Faults go to the log; none is thrown. One thread at a
// time.
class SettingsStore {
 public:
  SettingsStore(std::filesystem::path folder, Log& log, std::filesystem::path shared_folder = {},
                std::vector<NamedValue> overrides = {});

  // Its paths are absolute: a relative one counts from the file that gave it.
  [[nodiscard]] const Settings& get() const { return settings_; }

  // The file in `folder` that is read, or relume.ini if there is none.
  [[nodiscard]] std::filesystem::path file() const;

  // True if a setting has changed.
  bool reload();

  // Makes these changes, and writes them to relume.ini. dlssnr_on_amd.ini is never written:
  // its values move to a new relume.ini. False if the file cannot be written; the change holds all the same.
  bool save(const std::vector<NamedValue>& changes);
  // What that would write.
  std::string text_with(const std::vector<NamedValue>& changes);

  // With relative paths counted from `folder`. Any thread may call this one.
  [[nodiscard]] Settings with_changes(Settings settings, const std::vector<NamedValue>& changes) const;

 private:
  struct Source {
    std::filesystem::path path;
    std::optional<std::string> bytes;
    bool operator==(const Source&) const = default;
  };

  Source read(const std::filesystem::path& path);
  std::vector<Source> read_all();
  void apply(const Source& source, Settings& settings);

  std::filesystem::path folder_;
  std::filesystem::path shared_folder_;
  Log& log_;
  std::vector<NamedValue> overrides_;
  std::vector<Source> sources_;
  Settings settings_;
};

}  // namespace relume::hosts
