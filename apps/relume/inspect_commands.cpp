#include <fmt/core.h>

#include <cstdio>

#include "backends/devices.hpp"
#include "base/utf8.hpp"
#include "commands.hpp"
#include "inspect/model.hpp"
#include "inspect/network.hpp"
#include "inspect/report.hpp"
#include "inspect/selftest.hpp"
#include "model/synthetic.hpp"

namespace relume::cli {
namespace {

// Only one command runs, so they all share this.
struct Arguments {
  std::string model;
  std::string network;
  std::string output;
  std::string device = "auto";
  std::string topology = "full";
  std::string features;
  std::string from;
  Size size;
  int seed = 0;
  bool json = false;

  [[nodiscard]] NetworkChoice choice() const {
    return parse_network_choice(network.empty() ? "auto" : network);
  }
  [[nodiscard]] Style style() const { return json ? Style::json : Style::text; }
};

using Shared = std::shared_ptr<Arguments>;

void add_devices(CLI::App& app, const Shared& given) {
  CLI::App& command = *app.add_subcommand("devices", "List what --device can name on this machine");
  add_json_flag(command, given->json);
  command.callback([given] {
    std::fputs(report_devices(list_devices(), given->style()).c_str(), stdout);
    const std::string cause = given->json ? "" : why_no_gpu();
    if (!cause.empty()) std::puts(("no GPU (" + printable(cause) + ")").c_str());
  });
}

void add_selftest(CLI::App& app, const Shared& given) {
  CLI::App& command = *app.add_subcommand("selftest", "Check a device against the exact reference");
  add_device_option(command, given->device);
  command.callback([given] {
    const auto print = [](const std::string& line) {
      std::puts(line.c_str());
      std::fflush(stdout);
    };
    if (!selftest(*open_device(given->device), *open_device("reference"), print)) throw CLI::RuntimeError(1);
  });
}

void add_model(CLI::App& app, const Shared& given) {
  CLI::App& model = *app.add_subcommand("model", "Describe, convert or make a model")->require_subcommand(1);
  const auto add_input = [&](CLI::App& command) {
    command.add_option("PATH", given->model, "Your nvngx_dlssnr.dll, or a model file or folder")->required();
    add_network_option(command, given->network);
  };
  const auto add_output = [&](CLI::App& command) {
    command.add_option("-o,--output", given->output, "Ends in .safetensors, .flat or .dll (a test fixture)")
        ->type_name("FILE")
        ->required();
  };

  CLI::App& info = *model.add_subcommand("info", "Print a model's topology, size and identity");
  add_input(info);
  add_json_flag(info, given->json);
  info.callback([given] {
    std::fputs(report_model(utf8_path(given->model), given->choice(), given->style()).c_str(), stdout);
  });

  CLI::App& convert = *model.add_subcommand("convert", "Write a model in another container, without loss");
  add_input(convert);
  add_output(convert);
  convert.callback(
      [given] { convert_model(utf8_path(given->model), given->choice(), utf8_path(given->output)); });

  CLI::App& synth = *model.add_subcommand("synth", "Write random weights, for tests and timing");
  synth.add_option("--seed", given->seed, "The same seed gives the same bytes")
      ->check(CLI::Range(0, largest_seed))
      ->required();
  synth.add_option("--topology", given->topology, "71, 31 or 5 blocks")
      ->check(CLI::IsMember({"full", "small", "tiny"}))
      ->capture_default_str();
  add_output(synth);
  synth.callback([given] { synthesise_model(given->topology, given->seed, utf8_path(given->output)); });
}

void add_network(CLI::App& app, const Shared& given) {
  CLI::App& command = *app.add_subcommand("network", "Run the bare network and write every block's tensor");
  add_model_option(command, given->model)->required();
  add_network_option(command, given->network);
  command.add_option("--features", given->features, "binary32 values, [y][x][16] over the field")
      ->type_name("FILE")
      ->required();
  add_size_option(command, given->size)->required();
  add_device_option(command, given->device);
  command.add_option("--out", given->output, "The folder for the tensors")->type_name("DIR")->required();
  const CLI::Option* from =
      command.add_option("--from", given->from, "Start each segment from this folder's tensors")
          ->type_name("DIR");
  command.callback([given, from] {
    NetworkJob job{utf8_path(given->features), given->size, utf8_path(given->output)};
    if (from->count() > 0) job.from = utf8_path(given->from);
    const std::shared_ptr<Device> device = open_device(given->device);
    const int files = run_network(
        job, std::make_shared<Model>(load_model(utf8_path(given->model), given->choice())), *device);
    fmt::print(stderr, "{}: {} tensors from {} ({})\n", printable_path(job.out), files, device->info().id,
               printable(device->info().name));
  });
}

}  // namespace

void add_inspect_commands(CLI::App& app) {
  const auto given = std::make_shared<Arguments>();
  add_devices(app, given);
  add_selftest(app, given);
  add_model(app, given);
  add_network(app, given);
}

}  // namespace relume::cli
