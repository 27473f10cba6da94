#include <cstdio>

#include "backends/devices.hpp"
#include "base/utf8.hpp"
#include "bench/bench.hpp"
#include "commands.hpp"
#include "model/formats/load.hpp"
#include "model/synthetic.hpp"

namespace relume::cli {
namespace {

struct BenchArguments {
  bench::Request request;
  std::string model;
  std::string network;
  std::string device = "auto";
  bool json = false;
};

Model model_to_time(const BenchArguments& given, bool named) {
  if (named)
    return load_model(utf8_path(given.model),
                      parse_network_choice(given.network.empty() ? "auto" : given.network));
  return synthetic_model(given.network == "small" ? Topology::small() : Topology::full(), 1);
}

}  // namespace

void add_bench_command(CLI::App& app) {
  const auto given = std::make_shared<BenchArguments>();
  CLI::App& command =
      *app.add_subcommand("bench", "Time the whole pass; without --model, on synthetic weights");
  add_size_option(command, given->request.size);
  const CLI::Option* model = add_model_option(command, given->model);
  add_network_option(command, given->network);
  add_device_option(command, given->device);
  command
      .add_option("--model-resolution", given->request.model_resolution,
                  "Run the network on this share of each side")
      ->check(CLI::Range(0.25, 1.0))
      ->capture_default_str();
  command
      .add_option("--frames", given->request.frames, "How many to time: by default 200 on a GPU, 3 on a CPU")
      ->check(CLI::Range(1, 1'000'000));
  command.add_flag("--steps", given->request.steps, "Also time each step, beside its work and its floor");
  add_json_flag(command, given->json);
  command.callback([given, model] {
    const std::shared_ptr<Device> device = open_device(given->device);
    const bench::Result result = bench::run(
        device, std::make_shared<const Model>(model_to_time(*given, model->count() > 0)), given->request);
    std::fputs((given->json ? bench::as_json(result) : bench::as_text(result)).c_str(), stdout);
  });
}

}  // namespace relume::cli
