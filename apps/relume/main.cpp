#include <charconv>
#include <cstdio>
#include <new>

#include "backends/devices.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "commands.hpp"
#include "windows_console.hpp"

namespace relume::cli {
namespace {

enum ExitStatus { done = 0, failed = 1, wrong_usage = 2 };

bool parse_count(std::string_view text, int& count) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  return error == std::errc() && end == text.data() + text.size() && count >= 0;
}

Size parse_size(std::string_view text) {
  Size size;
  const std::size_t cross = text.find_first_of("xX");
  if (cross == std::string_view::npos || !parse_count(text.substr(0, cross), size.width) ||
      !parse_count(text.substr(cross + 1), size.height) || size.area() == 0) {
    throw CLI::ValidationError("--size", fmt::format("'{}' is not a size such as 1920x1080", text));
  }
  return size;
}

std::string device_name_problem(std::string_view name) {
  try {
    check_device_name(name);
    return "";
  } catch (const Failure& failure) {
    return failure.what();
  }
}

int report(std::string_view message, ExitStatus status) {
  std::fputs(("relume: " + printable(message) + "\n").c_str(), stderr);
  return status;
}

int run(int count, char** arguments) {
  CLI::App app("Neural rendering for games, pictures and video, on Radeon, NVIDIA and CPUs.", "relume");
  app.set_version_flag("--version", "relume " RELUME_VERSION_TEXT);
  app.require_subcommand(0, 1);
  app.allow_windows_style_options(false);  // on Windows too, /renders is a path
  add_file_commands(app);
#ifdef __linux__
  add_run_command(app);
#endif
  add_inspect_commands(app);
  add_bench_command(app);
  add_setup_commands(app);
  add_doctor_command(app);

  try {
    app.parse(count, arguments);
  } catch (const CLI::RuntimeError&) {
    return failed;
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return report(fmt::format("{} (see --help)", error.what()), wrong_usage);
  }
  if (app.get_subcommands().empty()) {
    std::fputs(app.help().c_str(), stderr);
    return wrong_usage;
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) return report("cannot write to stdout", failed);
  return done;
}

}  // namespace

CLI::Option* add_size_option(CLI::App& command, Size& size) {
  auto* option = command.add_option_function<std::string>(
      "--size", [&size](const std::string& text) { size = parse_size(text); }, "Width and height in pixels");
  if (size.area() > 0) option->default_str(fmt::format("{}x{}", size.width, size.height));
  return option->type_name("WxH");
}

CLI::Option* add_device_option(CLI::App& command, std::string& device) {
  return command.add_option("--device", device, device_names())
      ->check([](const std::string& name) { return device_name_problem(name); })
      ->type_name("DEVICE")
      ->capture_default_str();
}

CLI::Option* add_model_option(CLI::App& command, std::string& path) {
  return command
      .add_option("--model", path, "clarity, light, your nvngx_dlssnr.dll, or a model file or folder")
      ->type_name("PATH");
}

CLI::Option* add_models_option(CLI::App& command, std::vector<std::string>& paths) {
  constexpr const char* help =
      "clarity, light, your nvngx_dlssnr.dll, or a model file or folder; may be repeated";
  const auto set = [&paths](const std::vector<std::string>& given) {
    std::ranges::remove_copy(given, std::back_inserter(paths), "");
  };
  return command.add_option_function<std::vector<std::string>>("--model", set, help)
      ->allow_extra_args(false)
      ->type_name("PATH");
}

CLI::Option* add_network_option(CLI::App& command, std::string& network) {
  return command.add_option("--network", network, "Which network to take from a DLL that has both")
      ->check(CLI::IsMember({"full", "small"}));
}

CLI::Option* add_json_flag(CLI::App& command, bool& json) {
  return command.add_flag("--json", json, "Print the result as JSON");
}

}  // namespace relume::cli

int main(int count, char** arguments) {
  using namespace relume;
#ifdef _WIN32
  const cli::WindowsConsole console(count, arguments);
#endif
  try {
    return cli::run(count, arguments);
  } catch (const Failure& failure) {
    return cli::report(failure.what(),
                       failure.fault() == Fault::invalid_argument ? cli::wrong_usage : cli::failed);
  } catch (const std::bad_alloc&) {
    return cli::report("out of memory", cli::failed);
  } catch (const std::exception& error) {
    return cli::report(error.what(), cli::failed);
  }
}
