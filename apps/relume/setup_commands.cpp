#include <cstdio>
#include <memory>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/utf8.hpp"
#include "commands.hpp"
#include "common/text.hpp"
#include "setup/install.hpp"
#include "setup/proxy_places.hpp"
#include "setup/record.hpp"

namespace relume::cli {
namespace {

struct SetupArguments {
  std::string folder;
  std::string model;
  std::string name;
  std::string proxy;
};

const setup::Reporter console{
    [](const std::string& line) { fmt::print("{}\n", line); },
    [](const std::string& line) { fmt::print(stderr, "relume: warning: {}\n", line); }};

// No shell expands the ~ in --model=~/weights.dll, and Windows's expands none.
std::filesystem::path path_of(const std::string& text) { return utf8_path(hosts::full_path(text, {})); }

std::filesystem::path find_proxy() {
  // In a download, and in the build folder.
  for (const char* place : {".", "../windows/bin"}) {
    const std::filesystem::path file = program_file().parent_path() / place / "relume_proxy.dll";
    if (exists(file)) return file;
  }
  fail(Fault::file,
       "relume_proxy.dll is not beside this program; build it with scripts/windows, or name it with --proxy");
}

}  // namespace

void add_setup_commands(CLI::App& app) {
  const auto given = std::make_shared<SetupArguments>();
  const auto add = [&](const char* name, const char* description) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name, description);
    command.add_option("GAME_DIR", given->folder, "The folder of the game's program")->required();
    return command;
  };

  CLI::App& install =
      add("install", "Put the pass into a single-player Direct3D 12 or 11 game, or update it there");
  add_model_option(install, given->model);
  install.add_option("--as", given->name, "The proxy's name; by default a free one that the game loads")
      ->check(CLI::IsMember(
          {setup::proxy_names[0], setup::proxy_names[1], setup::proxy_names[2], setup::plug_in_name}));
  install.add_option("--proxy", given->proxy, "relume_proxy.dll, if it is not beside this program")
      ->type_name("PATH");
  install.callback([given] {
    const std::filesystem::path proxy = given->proxy.empty() ? find_proxy() : path_of(given->proxy);
    setup::install({path_of(given->folder), proxy, path_of(given->model), given->name}, console);
  });

  add("uninstall", "Remove from a game what install put there").callback([given] {
    setup::uninstall(path_of(given->folder), console);
  });
}

}  // namespace relume::cli
