#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <cmath>
#include <map>
#include <numeric>
#include <relume/relume.hpp>

#include "base/utf8.hpp"
#include "commands.hpp"
#include "files/compare.hpp"
#include "files/enhance.hpp"
#include "files/formats/formats.hpp"

namespace relume::cli {
namespace {

using files::EnhanceOptions;

// CLI::Range would let NaN through.
CLI::Validator between(double lowest, double highest) {
  const std::string range = fmt::format("{:g} to {:g}", lowest, highest);
  return {[=](const std::string& text) {
            const double value = std::strtod(text.c_str(), nullptr);
            return value >= lowest && value <= highest ? "" : fmt::format("{} is not from {}", text, range);
          },
          range};
}

// A value that starts outside the range stands for "not given", and `help` says what happens then.
template <class Number>
void add_number(CLI::App& command, const char* name, Number& value, std::string help, double lowest,
                double highest) {
  if (value >= lowest) help += fmt::format(" [{}]", value);
  command.add_option(name, value, help)
      ->check(between(lowest, highest))
      ->option_text(fmt::format("{:g}..{:g}", lowest, highest));
}

// The first choice is the default.
template <class Value>
void add_choice(CLI::App& command, const char* name, Value& value, const char* help,
                const std::vector<std::pair<std::string, Value>>& choices) {
  std::vector<std::string> words;
  words.reserve(choices.size());
  for (const auto& choice : choices) words.push_back(choice.first);
  const auto choose = [&value, meanings = std::map(choices.begin(), choices.end())](const std::string& word) {
    value = meanings.at(word);
  };
  command.add_option_function<std::string>(name, choose, fmt::format("{} [{}]", help, words[0]))
      ->check(CLI::IsMember(words))
      ->option_text(fmt::format("{}", fmt::join(words, "|")));
}

void add_setting(CLI::App& command, const relume_setting_info& info, relume_settings& settings) {
  const std::string flag = fmt::format("--{}", info.name);
  if (info.words != nullptr) {
    const std::vector<std::string> words(info.words, info.words + static_cast<int>(info.highest) + 1);
    const auto choose = [&settings, info, words](const std::string& word) {
      api::set_setting(settings, info.name, std::ranges::find(words, word) - words.begin());
    };
    const std::string help =
        fmt::format("{} [{}]", info.summary, words[static_cast<int>(info.default_value)]);
    command.add_option_function<std::string>(flag, choose, help)
        ->check(CLI::IsMember(words))
        ->option_text(fmt::format("{}", fmt::join(words, "|")));
    return;
  }
  const auto set = [&settings, info](float value) { api::set_setting(settings, info.name, value); };
  CLI::Option* option = command.add_option_function<float>(flag, set);
  const std::string range = fmt::format("{:g}..{:g}", info.lowest, info.highest);
  if ((info.flags & RELUME_SETTING_HAS_AUTO) != 0) {
    option->transform([](const std::string& text) { return text == "auto" ? "-1" : text; })
        ->check(between(info.lowest, info.highest) | between(-1, -1).description(""))
        ->option_text(range + "|auto");
  } else {
    option->check(between(info.lowest, info.highest))->option_text(range);
  }
  if ((info.flags & RELUME_SETTING_WHOLE) != 0) option->check(CLI::TypeValidator<int>(""));
  const std::string usual = info.default_value < info.lowest ? "auto" : fmt::to_string(info.default_value);
  option->description(fmt::format("{} [{}]", info.summary, usual));
}

// `use` is RELUME_SETTING_FOR_LINEAR, RELUME_SETTING_FOR_SEQUENCES, or 0 for the settings that are neither.
void add_settings(CLI::App& command, relume_settings& settings, std::uint32_t use) {
  for (const relume_setting_info& info : api::list_settings()) {
    const bool belongs = (info.flags & (RELUME_SETTING_FOR_LINEAR | RELUME_SETTING_FOR_SEQUENCES)) == use;
    // --history has more values here than the library's switch.
    if (belongs && info.name != std::string_view("history")) add_setting(command, info, settings);
  }
}

files::FrameRange parse_range(const std::string& text) {
  const char* const end = text.data() + text.size();
  files::FrameRange range{};
  auto parsed = std::from_chars(text.data(), end, range.first);
  range.last = range.first;
  if (parsed.ec == std::errc() && *parsed.ptr == '-')
    parsed = std::from_chars(parsed.ptr + 1, end, range.last);
  if (parsed.ec != std::errc() || parsed.ptr != end || range.first < 0 || range.last < range.first) {
    throw CLI::ValidationError("--frames", fmt::format("'{}' is not a range such as 101-200", text));
  }
  return range;
}

std::optional<double> number_in(std::string_view text) {
  double number = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool is_whole = parsed.ec == std::errc() && parsed.ptr == text.data() + text.size();
  return is_whole && number >= 0 && number < 1e7 ? std::optional(number) : std::nullopt;
}

double parse_time(const char* flag, const std::string& text) {
  const std::vector<std::string> parts = CLI::detail::split(text, ':');
  double seconds = 0;
  for (const std::string& part : parts) {
    const auto number = number_in(part);
    if (!number || parts.size() > 3)
      throw CLI::ValidationError(flag, fmt::format("'{}' is not a time such as 1:02.5", text));
    seconds = 60 * seconds + *number;
  }
  return seconds;
}

files::Ratio parse_rate(const std::string& text) {
  const std::size_t slash = text.find('/');
  const double rate = number_in(text.substr(0, slash)).value_or(0) /
                      (slash == std::string::npos ? 1 : number_in(text.substr(slash + 1)).value_or(0));
  if (!(rate >= 0.01 && rate <= 1000))
    throw CLI::ValidationError("--fps", fmt::format("'{}' is not a rate from 0.01 to 1000", text));
  // 23.976, 29.97 and 59.94 are how people write NTSC's rates.
  const std::int64_t whole = std::llround(rate), thousandths = std::llround(1000 * rate);
  if (whole >= 24 && std::abs(rate - static_cast<double>(whole) / 1.001) < 0.005) return {1000 * whole, 1001};
  return {thousandths / std::gcd(thousandths, 1000), 1000 / std::gcd(thousandths, 1000)};
}

std::pair<std::string, std::string> parse_encoder_option(const std::string& text) {
  const std::size_t start = text.starts_with('-') ? 1 : 0, equals = text.find('=');
  if (equals == std::string::npos || equals == start || equals + 1 == text.size()) {
    throw CLI::ValidationError(fmt::format("'{}' is not KEY=VALUE, such as preset=slow", text));
  }
  const std::string key = text.substr(start, equals - start);
  return {key.substr(0, key.rfind(":v")), text.substr(equals + 1)};
}

void add_sequence_options(CLI::App& command, EnhanceOptions& options) {
  using files::History;
  command.option_defaults()->group("Renders and sequences");
  command.add_option("--layer", options.layers, "An OpenEXR layer to enhance; may be repeated")
      ->allow_extra_args(false)
      ->type_name("NAME");
  command.add_option("--motion-layer", options.motion_layer, "The layer with motion vectors")
      ->type_name("NAME");
  command.add_option("--depth-layer", options.depth_layer, "The layer with distances")->type_name("NAME");
  command.add_option("--motion", options.motion_files, "Separate motion files: motion_####.exr")
      ->type_name("PATTERN");
  command.add_option("--depth", options.depth_files, "Separate depth files: depth.exr or depth_####.exr")
      ->type_name("PATTERN");
  command.add_option("--normals", options.normal_files, "For light: files of normals in the camera's space")
      ->type_name("PATTERN");
  add_number(command, "--fov", options.field_of_view, "For light: the vertical field of view in degrees [50]",
             1, 179);
  command
      .add_option("--motion-scale", options.motion_scale, "Turns a vector into pixels back, Y down [1,-1]")
      ->delimiter(',')
      ->check(between(-1e6, 1e6))
      ->option_text("X,Y");
  add_choice(
      command, "--history", options.history,
      "auto: video, and pictures with motion vectors; on: all, estimating motion; still: all, unmoved",
      {{"auto", History::automatic}, {"on", History::on}, {"still", History::still}, {"off", History::off}});
  add_settings(command, options.settings, RELUME_SETTING_FOR_SEQUENCES);
  command
      .add_option_function<std::string>(
          "--frames", [&options](const std::string& text) { options.frames = parse_range(text); },
          "Only the files with these numbers, or these frames of a video, from 1")
      ->type_name("A-B");
  add_number(command, "--warmup", options.warmup,
             "Frames to run, unwritten, before --frames or --resume starts", 0, 1000);
  command.add_flag("--resume", options.resume, "Skip inputs whose result is whole and up to date");
  command.add_option("--dump", options.dump_folder, "Also write raw dumps, which enhance can replay")
      ->type_name("FOLDER");
}

void add_video_options(CLI::App& command, EnhanceOptions& options) {
  command.option_defaults()->group("Video and raw frames");
  command.add_option("--codec", options.codec, "ffmpeg's encoder; by default one that can hold the clip")
      ->type_name("NAME");
  command.add_option("--crf", options.crf, "The encoder's rate factor: lower is better and larger [16]")
      ->check(between(0, 63))
      ->option_text("0..63");
  command
      .add_option("--encoder-option",
                  "One of the encoder's own options, such as preset=slow; may be repeated")
      ->each(
          [&options](const std::string& text) { options.encoder_options.insert(parse_encoder_option(text)); })
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->type_name("KEY=VALUE");
  command
      .add_option_function<std::string>(
          "--from", [&options](const std::string& text) { options.from = parse_time("--from", text); },
          "Start at this time: seconds, M:S or H:M:S")
      ->type_name("TIME");
  command
      .add_option_function<std::string>(
          "--to", [&options](const std::string& text) { options.to = parse_time("--to", text); },
          "End before this time")
      ->type_name("TIME");
  command
      .add_option_function<std::string>(
          "--fps", [&options](const std::string& text) { options.rate = parse_rate(text); },
          "Frames a second of a video made of pictures, such as 29.97 or 30000/1001 [24]")
      ->type_name("RATE");
  add_size_option(command, options.raw_size)
      ->description("Size of the raw frames on stdin; without it, stdin is Y4M");
  add_choice(command, "--pixel-format", options.raw_samples, "Layout of raw frames",
             {{"rgba", files::Samples::u8}, {"rgba64le", files::Samples::u16}});
}

void add_enhance(CLI::App& app) {
  const auto options = std::make_shared<EnhanceOptions>();
  CLI::App& command = *app.add_subcommand("enhance", "Put pictures, renders or video through the network");
  command.add_option("INPUT", options->inputs, "A picture, video, dump, folder, glob, name_####.exr, or -")
      ->required()
      ->type_name("");
  command
      .add_option("-o,--output", options->output,
                  "A file, a folder/ or name_####.png; by default NAME.enhanced.EXT")
      ->type_name("PATH");
  command.add_option("--format", options->format, "Of the pictures written; by default that of each input")
      ->check(CLI::IsMember(files::written_extensions(true)))
      ->option_text(fmt::format("{}", fmt::join(files::written_extensions(false), "|")));
  add_choice(command, "--view", options->view,
             "When linear light goes to PNG or video, filmic rolls highlights off",
             {{"standard", files::View::standard}, {"filmic", files::View::filmic}});
  command.add_flag("--side-by-side", options->side_by_side,
                   "Write the input and the result next to each other");
  CLI::Option* model = add_models_option(command, options->models);
  add_network_option(command, options->network)->needs(model);
  add_device_option(command, options->device);
  command.add_flag("-q,--quiet", options->quiet, "Print only warnings and errors");
  add_look_options(command, options->settings, options->exposure);
  command
      .add_option("--mask", options->mask,
                  "A picture whose green scales tone and whose blue scales structure")
      ->type_name("FILE")
      ->group("Look");
  add_sequence_options(command, *options);
  add_video_options(command, *options);
  command.callback([options] {
    if (!files::enhance(*options)) throw CLI::RuntimeError();
  });
}

void add_compare(CLI::App& app) {
  struct Arguments {
    std::string first, second;
    bool json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command = *app.add_subcommand("compare", "Measure how two pictures differ");
  command.add_option("A", arguments->first, "A picture")->required()->type_name("");
  command.add_option("B", arguments->second, "Another of the same size")->required()->type_name("");
  add_json_flag(command, arguments->json);
  command.callback([arguments] {
    const auto [psnr, ssim, max_error] =
        files::compare_files(utf8_path(arguments->first), utf8_path(arguments->second));
    if (arguments->json) {
      // JSON has no infinity, and null would fail a script's `psnr > 40`.
      fmt::print("{{\"psnr\": {}, \"ssim\": {}, \"max_error\": {}}}\n", std::min(psnr, 999.0), ssim,
                 max_error);
    } else {
      fmt::print("psnr       {:.2f} dB\nssim       {:.5f}\nmax_error  {:.6g}\n", psnr, ssim, max_error);
    }
  });
}

}  // namespace

void add_look_options(CLI::App& command, relume_settings& settings, float& exposure) {
  command.option_defaults()->group("Look");
  add_settings(command, settings, 0);
  command.option_defaults()->group("Linear and PQ input");
  add_settings(command, settings, RELUME_SETTING_FOR_LINEAR);
  add_number(command, "--exposure", exposure, "Factor on light before the curve; metered by default", 0x1p-16,
             0x1p14);
}

void add_file_commands(CLI::App& app) {
  add_enhance(app);
  add_compare(app);
}

}  // namespace relume::cli
