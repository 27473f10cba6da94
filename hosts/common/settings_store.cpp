#include "common/settings_store.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>

#include "base/error.hpp"
#include "base/files.hpp"
#include "common/dlssnr_on_amd_settings.hpp"
#include "common/ini.hpp"
#include "common/text.hpp"

namespace relume::hosts {
namespace {

namespace fs = std::filesystem;

constexpr const char* own_name = "relume.ini";
constexpr const char* own_section = "relume";
constexpr const char* dlssnr_on_amd_name = "dlssnr_on_amd.ini";
constexpr const char* dlssnr_on_amd_section = "DlssNrOnAmd";
constexpr std::uintmax_t largest_file = 1 << 18;
constexpr int most_complaints = 20;

}  // namespace

std::string variable_for(std::string_view name) {
  std::string variable = "RELUME";
  for (const char letter : name) {
    if (letter <= 'Z') variable += '_';
    variable += letter;
  }
  return upper_case(variable);
}

std::vector<NamedValue> settings_in_environment() {
  std::vector<NamedValue> values;
  for (const Setting& setting : all_settings()) {
    if (const char* value = std::getenv(variable_for(setting.name).c_str())) {
      values.push_back({setting.name, value});
    }
  }
  return values;
}

std::string new_settings_file(const Settings& settings) {
  std::string text = fmt::format(
      "; Changes take effect at once. Remove the ; before a setting to use it.\n[{}]\nVersion={}\n",
      own_section, settings_version);
  for (const Setting& setting : all_settings()) {
    const std::string value = setting.spell(settings);
    text += value == setting.spell({}) ? fmt::format(";{}={}\n", setting.name, value) : setting.name + "=\n";
  }
  IniDocument document(text);
  for (const auto& [name, value] : differences({}, settings)) document.set(own_section, name, value);
  return document.bytes();
}

SettingsStore::SettingsStore(fs::path folder, Log& log, fs::path shared_folder,
                             std::vector<NamedValue> overrides)
    : folder_(std::move(folder)),
      shared_folder_(std::move(shared_folder)),
      log_(log),
      overrides_(std::move(overrides)) {
  reload();
}

fs::path SettingsStore::file() const {
  std::error_code ignored;
  const bool theirs =
      !fs::exists(folder_ / own_name, ignored) && fs::exists(folder_ / dlssnr_on_amd_name, ignored);
  return folder_ / (theirs ? dlssnr_on_amd_name : own_name);
}

// Not mapped: an editor may cut the file short while we read it.
SettingsStore::Source SettingsStore::read(const fs::path& path) {
  std::error_code error;
  if (!fs::exists(path, error)) return {path, ""};
  if (fs::is_regular_file(path, error) && fs::file_size(path, error) <= largest_file) {
    if (std::ifstream stream{path, std::ios::binary}) {
      return {path, std::string(std::istreambuf_iterator<char>(stream), {})};
    }
  }
  log_.once("settings: {} is not a readable file of up to {} KiB", to_text(path), largest_file >> 10);
  // Another program may be writing it just now.
  const auto known = std::ranges::find(sources_, path, &Source::path);
  return known != sources_.end() ? *known : Source{path, std::nullopt};
}

std::vector<SettingsStore::Source> SettingsStore::read_all() {
  std::vector<Source> sources;
  if (!shared_folder_.empty()) sources.push_back(read(shared_folder_ / own_name));
  sources.push_back(read(file()));
  return sources;
}

void SettingsStore::apply(const Source& source, Settings& settings) {
  const bool theirs = source.path.filename() == dlssnr_on_amd_name;
  const char* const section = theirs ? dlssnr_on_amd_section : own_section;
  std::vector<IniDocument::Entry> entries = IniDocument(source.bytes.value_or("")).entries(section);
  if (theirs) {
    assign_dlssnr_on_amd_defaults(settings);
    // Windows takes the first of two equal keys, and Async has replaced Inline.
    std::ranges::reverse(entries);
    const auto async = std::ranges::find_if(entries.rbegin(), entries.rend(),
                                            [](const auto& entry) { return same_name(entry.name, "Async"); });
    if (async != entries.rend()) std::rotate(async.base() - 1, async.base(), entries.end());
  }
  int complaints = 0;
  for (const IniDocument::Entry& entry : entries) {
    std::string complaint;
    if (entry.is_elsewhere) {
      if (!theirs && find_setting(entry.name) != nullptr) complaint = "not in [relume]; ignored";
    } else if (entry.name.empty()) {
      complaint = "not of the form Name=value; ignored";
    } else if (theirs) {
      complaint = assign_dlssnr_on_amd(settings, entry.name, entry.value);
    } else if (!same_name(entry.name, "Version")) {
      complaint = assign(settings, entry.name, entry.value);
    } else if (std::strtol(entry.value.c_str(), nullptr, 10) > settings_version) {
      complaint = "from a later relume; reading the settings that this one knows";
    }
    if (complaint.empty() || ++complaints > most_complaints) continue;
    log_.once("settings: {}, line {}: {:.60}{}{:.60}: {}", to_text(source.path), entry.line, entry.name,
              entry.name.empty() ? "" : "=", entry.value, complaint);
  }
  anchor_paths(settings, source.path.parent_path());
}

bool SettingsStore::reload() try {
  std::vector<Source> sources = read_all();
  if (sources == sources_) return false;
  sources_ = std::move(sources);

  Settings settings;
  for (const Source& source : sources_) apply(source, settings);
  for (const auto& [name, value] : overrides_) {
    const std::string complaint = assign(settings, name, value);
    if (!complaint.empty()) log_.once("settings: {}={:.60}: {}", variable_for(name), value, complaint);
  }
  anchor_paths(settings, folder_);
  const bool changed = !differences(settings_, settings).empty();
  settings_ = std::move(settings);
  return changed;
} catch (const std::exception& error) {
  log_.once("settings: {}", error.what());
  return false;
}

Settings SettingsStore::with_changes(Settings settings, const std::vector<NamedValue>& changes) const {
  for (const auto& [name, value] : changes) assign(settings, name, value);
  anchor_paths(settings, folder_);
  return settings;
}

std::string SettingsStore::text_with(const std::vector<NamedValue>& changes) {
  const Source current = read(file());
  if (!current.bytes) fail(Fault::file, "{} cannot be read", to_text(current.path));
  std::string bytes = *current.bytes;
  if (current.path != folder_ / own_name || bytes.empty()) {
    Settings carried_over;
    apply(current, carried_over);
    bytes = new_settings_file(carried_over);
  }
  IniDocument document(bytes);
  for (const auto& [name, value] : changes) document.set(own_section, name, value);
  return document.bytes();
}

bool SettingsStore::save(const std::vector<NamedValue>& changes) try {
  if (changes.empty()) return true;
  settings_ = with_changes(settings_, changes);
  // The player's latest word counts for more than the environment.
  for (const NamedValue& change : changes) {
    std::erase_if(overrides_, [&](const NamedValue& value) { return value.name == change.name; });
  }

  const std::string bytes = text_with(changes);
  fs::create_directories(folder_);
  write_file(folder_ / own_name, std::as_bytes(std::span(bytes)));
  return true;
} catch (const std::exception& error) {
  log_.once("settings: not saved: {}", error.what());
  return false;
}

}  // namespace relume::hosts
