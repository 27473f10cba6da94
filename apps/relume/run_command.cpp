#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "base/error.hpp"
#include "base/files.hpp"
#include "commands.hpp"
#include "common/reached_mark.hpp"
#include "common/settings_store.hpp"
#include "common/text.hpp"
#include "layer_watcher.hpp"
#include "zink.hpp"

namespace relume::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* manifest = "vulkan/implicit_layer.d/relume.json";

struct RunArguments {
  hosts::Settings settings;
  std::vector<std::string> given;  // the names of the settings that the command line sets
  std::vector<std::string> models;
  std::vector<std::string> program;
  bool declines_zink = false;

  void set(const std::string& name, const std::string& value, const std::string& option) {
    const std::string complaint = hosts::assign(settings, name, value);
    if (!complaint.empty()) {
      throw CLI::ValidationError(option,
                                 fmt::format("{}: {}", value, complaint.substr(0, complaint.find(';'))));
    }
    given.push_back(name);
  }
};

// The layer reads its overrides from the environment, which also reaches the programs that a launcher starts.
void export_settings(RunArguments& arguments, const CLI::App& command) {
  for (const CLI::Option* option : command.get_options()) {
    if (option->count() > 0) arguments.given.push_back(option->get_name());
  }
  if (!arguments.models.empty()) arguments.settings.model = hosts::model_setting(arguments.models);
  hosts::anchor_paths(arguments.settings, fs::current_path());
  for (const hosts::Setting& setting : hosts::all_settings()) {
    const auto names_it = [&](const std::string& name) { return hosts::same_name(name, setting.name); };
    if (std::ranges::any_of(arguments.given, names_it)) {
      setenv(hosts::variable_for(setting.name).c_str(), setting.spell(arguments.settings).c_str(), 1);
    }
  }
}

std::string folders_in(const char* variable, const char* by_default) {
  const char* folders = std::getenv(variable);
  return folders != nullptr && *folders != '\0' ? folders : by_default;
}

void enable_layer() {
  const fs::path share = program_file().parent_path().parent_path() / "share/relume";
  if (!fs::exists(share / manifest)) {
    fail(Fault::file, "{} is missing: this relume has no Vulkan layer", printable_path(share / manifest));
  }
  if (share.native().find(':') != std::string::npos) {
    fail(Fault::unsupported, "{}: Vulkan cannot search a folder with a colon in its path",
         printable_path(share));
  }
  // Of layers with one name, some loaders take the first and others the last, so ours stands at both ends of
  // the search. The loader would drop a folder that is spelled the same twice.
  setenv("XDG_CONFIG_DIRS", (share.native() + ':' + folders_in("XDG_CONFIG_DIRS", "/etc/xdg")).c_str(), 1);
  const std::string data_folders = folders_in("XDG_DATA_DIRS", "/usr/local/share:/usr/share");
  setenv("XDG_DATA_DIRS", (data_folders + ':' + share.native() + "/.").c_str(), 1);
  setenv("RELUME", "1", 1);
}

[[noreturn]] void become(std::vector<std::string>& program) {
  std::vector<char*> words;
  words.reserve(program.size() + 1);
  for (std::string& word : program) words.push_back(word.data());
  words.push_back(nullptr);
  execvp(words[0], words.data());
  const std::string cause = std::strerror(errno);
  hosts::remove_reached_mark();  // this is the better reason
  fail(Fault::file, "{}: cannot run: {}", printable(program[0]), cause);
}

}  // namespace

void add_run_command(CLI::App& app) {
  const auto arguments = std::make_shared<RunArguments>();
  hosts::Settings& settings = arguments->settings;
  CLI::App& command =
      *app.add_subcommand("run", "Start a Vulkan or OpenGL program with the pass on its frames");
  command.footer("Options override relume.ini. Example: relume run --intensity 0.8 -- vkcube --c 100");
  command.add_option("PROGRAM", arguments->program, "The program and its arguments, after --")
      ->required()
      ->type_name("");
  command.positionals_at_end();
  add_models_option(command, arguments->models);
  add_network_option(command, settings.network);
  add_device_option(command, settings.device);

  const auto add_setting = [&](const std::string& option, const char* type, const char* help) {
    const auto set = [=](const std::string& value) { arguments->set(option, value, option); };
    command.add_option_function<std::string>(option, set, help)->type_name(type);
  };
  add_setting("--mode", "WORD", "inline, async (never waits, but lags) or offline (never skips a frame)");
  add_setting("--wait-limit-ms", "N", "How long a frame waits for the pass: 50 to 1000");
  command.add_flag("--split-view", settings.split_view, "Leave the left half of the picture as it is");
  command.add_flag("--no-zink", arguments->declines_zink, "Leave OpenGL as it is, and so without the pass");
  const auto set_any = [arguments](const std::string& text) {
    const std::size_t sign = text.find('=');
    if (sign == std::string::npos) throw CLI::ValidationError("--set", "'" + text + "' is not NAME=VALUE");
    arguments->set(text.substr(0, sign), text.substr(sign + 1), "--set " + text.substr(0, sign));
  };
  command.add_option("--set", "Any setting of relume.ini; may be repeated")
      ->type_name("NAME=VALUE")
      ->take_all()
      ->each(set_any);
  add_look_options(command, settings.look, settings.exposure);

  command.callback([arguments, &command] {
    export_settings(*arguments, command);
    const bool has_zink = !arguments->declines_zink && turn_zink_on();
    enable_layer();
    watch_for_layer(fmt::format(
        "relume: {} ended without showing a frame through the layer. {}\n", printable(arguments->program[0]),
        has_zink ? "It may be 32-bit, or only a launcher" : "If it uses OpenGL, it needs Mesa's Zink"));
    become(arguments->program);
  });
}

}  // namespace relume::cli
