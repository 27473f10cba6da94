#include <algorithm>
#include <memory>

#include "base/error.hpp"
#include "base/files.hpp"
#include "commands.hpp"
#include "common/log.hpp"
#include "common/text.hpp"
#include "doctor/doctor.hpp"

namespace relume::cli {
namespace {

namespace fs = std::filesystem;
using doctor::Findings;

class Report {
 public:
  // Players post it, so it names no user.
  void add(const char* title, const Findings& findings) {
    const auto shown = [](const std::string& text) { return printable(hosts::without_user_name(text)); };
    fmt::print("{}\n", title);
    for (const auto& [text, next_step] : findings) {
      fmt::print("  {} {}\n", next_step.empty() ? " " : "!", shown(text));
      if (!next_step.empty()) fmt::print("      Next: {}\n", shown(next_step));
      has_problems = has_problems || !next_step.empty();
    }
  }

  bool has_problems = false;
};

void check_game(Report& report, const fs::path& folder) {
  report.add("Proxy", doctor::check_proxy(folder));
  report.add("Settings", doctor::check_settings(folder, {}));
  const fs::path log = folder / "relume.log";
  report.add(
      "Last run",
      {exists(log) ? doctor::check_log(log)
                   : doctor::Finding{"there is no log",
                                     "start the game; if none appears, try `relume install --as dxgi.dll`"}});
}

#ifndef _WIN32
// Each program's file of that name, the newest first.
std::vector<fs::path> files_of_programs(const fs::path& folder, const char* name) {
  std::vector<fs::path> files;
  std::error_code absent;
  for (const fs::path& program : fs::directory_iterator(folder, absent)) {
    if (is_regular_file(program / name, absent)) files.push_back(program / name);
  }
  std::ranges::sort(files, std::greater(), [](const fs::path& file) { return last_write_time(file); });
  return files;
}

void check_layer(Report& report) {
  constexpr std::size_t most_logs = 5;
  report.add("Layer",
             doctor::check_layers(program_file().parent_path().parent_path() / "lib/libVkLayer_relume.so"));

  const fs::path shared = xdg_folder("XDG_CONFIG_HOME", ".config");
  Findings settings = doctor::check_settings(shared, {});
  for (const fs::path& file : files_of_programs(shared, "relume.ini")) {
    for (const doctor::Finding& finding : doctor::check_settings(file.parent_path(), shared)) {
      if (std::ranges::count(settings, finding.text, &doctor::Finding::text) == 0)
        settings.push_back(finding);
    }
  }
  report.add("Settings", settings);

  Findings runs;
  for (const fs::path& file : files_of_programs(xdg_folder("XDG_STATE_HOME", ".local/state"), "relume.log")) {
    if (runs.size() < most_logs) runs.push_back(doctor::check_log(file));
  }
  report.add("Last runs", runs.empty() ? Findings{{"none yet; try `relume run -- vkcube`"}} : runs);
}
#endif

}  // namespace

void add_doctor_command(CLI::App& app) {
  const auto folder = std::make_shared<std::string>();
  CLI::App& command =
      *app.add_subcommand("doctor", "Check the GPU, the installation, the settings and the last runs");
  command.add_option("GAME_DIR", *folder,
                     "The folder of a Windows game, to check that in place of the layer");
  command.callback([folder] {
    Report report;
    fmt::print("relume {}\n", RELUME_VERSION_TEXT);
    report.add("Devices", doctor::check_devices());
    if (!folder->empty()) check_game(report, absolute(hosts::to_path(hosts::full_path(*folder, {}))));
#ifndef _WIN32
    if (folder->empty()) check_layer(report);
#endif
    if (report.has_problems) throw CLI::RuntimeError(1);
  });
}

}  // namespace relume::cli
