#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <cmath>
#include <map>

#include "base/utf8.hpp"
#include "commands.hpp"
#include "files/compare.hpp"
#include "files/enhance.hpp"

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

void add_sequence_options(CLI::App& command, EnhanceOptions& options) {
  using files::History;
  command.option_defaults()->group("Renders and sequences");
  command.add_option("--layer", options.layer, "The OpenEXR layer to enhance")->type_name("NAME");
  command.add_option("--motion-layer", options.motion_layer, "The layer with motion vectors")
      ->type_name("NAME");
  command.add_option("--depth-layer", options.depth_layer, "The layer with distances")->type_name("NAME");
  command.add_option("--motion", options.motion_files, "Separate motion files: motion_####.exr")
      ->type_name("PATTERN");
  command.add_option("--depth", options.depth_files, "Separate depth files: depth_####.exr")
      ->type_name("PATTERN");
  command
      .add_option("--motion-scale", options.motion_scale, "Turns a vector into pixels back, Y down [1,-1]")
      ->delimiter(',')
      ->check(between(-1e6, 1e6))
      ->option_text("X,Y");
  add_choice(
      command, "--history", options.history,
      "auto: video, and pictures with motion vectors; on: all, estimating motion; still: all, unmoved",
      {{"auto", History::automatic}, {"on", History::on}, {"still", History::still}, {"off", History::off}});
  add_choice(command, "--disocclusion", options.settings.disocclusion,
             "Drop history that depth shows was hidden", {{"off", 0}, {"on", 1}});
  add_choice(command, "--off-screen", options.settings.clamp_off_screen, "History from outside the picture",
             {{"drop", 0}, {"clamp", 1}});
  command
      .add_option_function<std::string>(
          "--frames", [&options](const std::string& text) { options.frames = parse_range(text); },
          "Only the files with these numbers")
      ->type_name("A-B");
  add_number(command, "--warmup", options.warmup,
             "Frames to run, unwritten, before --frames or --resume starts", 0, 1000);
  command.add_flag("--resume", options.resume, "Skip inputs whose result exists");
  command.add_option("--dump", options.dump_folder, "Also write raw dumps, which enhance can replay")
      ->type_name("FOLDER");
}

void add_video_options(CLI::App& command, EnhanceOptions& options) {
  command.option_defaults()->group("Video and raw frames");
  command.add_option("--codec", options.codec, "ffmpeg's encoder; by default the container's usual one")
      ->type_name("NAME");
  add_number(command, "--crf", options.crf, "The encoder's rate factor: lower is better and larger", 0, 63);
  add_size_option(command, options.raw_size)->description("Size of the raw frames on stdin");
  add_choice(command, "--pixel-format", options.raw_samples, "Layout of raw frames",
             {{"rgba", files::Samples::u8}, {"rgba64le", files::Samples::u16}});
}

void add_enhance(CLI::App& app) {
  const auto options = std::make_shared<EnhanceOptions>();
  CLI::App& command = *app.add_subcommand("enhance", "Put pictures, renders or video through the network");
  command
      .add_option("INPUT", options->inputs,
                  "PNG, JPEG, OpenEXR, video, dump, folder, glob, name_####.exr, or -")
      ->required()
      ->type_name("");
  command
      .add_option("-o,--output", options->output,
                  "A file, a folder/ or name_####.png; by default NAME.enhanced.EXT")
      ->type_name("PATH");
  command.add_option("--format", options->format, "Of the pictures written; by default that of each input")
      ->check(CLI::IsMember({"png", "jpg", "exr"}))
      ->option_text("png|jpg|exr");
  command.add_flag("--side-by-side", options->side_by_side,
                   "Write the input and the result next to each other");
  CLI::Option* model = add_model_option(command, options->model);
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
  command.add_option("A", arguments->first, "A PNG, JPEG or OpenEXR picture")->required()->type_name("");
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
  add_number(command, "--intensity", settings.intensity, "How much of the change to apply", 0, 2);
  add_choice(command, "--style", settings.style, "The network's style, with its grade",
             {{"default", RELUME_STYLE_DEFAULT},
              {"natural", RELUME_STYLE_NATURAL},
              {"cinematic", RELUME_STYLE_CINEMATIC}});
  add_number(command, "--tone", settings.tone, "Strength of changes to light and colour", 0, 2);
  add_number(command, "--structure", settings.structure, "Strength of added detail", 0, 2);
  command.add_option("--skin", settings.skin, "Structure on skin; by default as --structure")
      ->check(between(0, 2) | between(-1, -1).description(""))
      ->option_text("0..2");
  add_choice(command, "--auto-mask", settings.auto_mask, "Let the network find skin",
             {{"on", 1}, {"off", 0}});
  add_choice(command, "--tone-channels", settings.tone_channels, "Off zeroes the network's two tone inputs",
             {{"on", 1}, {"off", 0}});
  add_number(command, "--head-scale", settings.head_scale, "Factor on the network's colour output", 0, 1);
  add_number(command, "--model-resolution", settings.model_resolution,
             "Run the network on this share of each side", 0.25, 1);

  command.option_defaults()->group("Linear and PQ input");
  add_choice(command, "--curve", settings.curve, "How light becomes the picture that the network sees",
             {{"reinhard", RELUME_CURVE_REINHARD},
              {"srgb", RELUME_CURVE_SRGB},
              {"shoulder", RELUME_CURVE_SHOULDER},
              {"shoulder-max", RELUME_CURVE_SHOULDER_MAX}});
  add_number(command, "--exposure", exposure, "Factor on light before the curve; metered by default", 0x1p-16,
             0x1p14);
  add_number(command, "--colour-strength", settings.colour_strength,
             "With the shoulder curves, 0 changes luminance only", 0, 1);
}

void add_file_commands(CLI::App& app) {
  add_enhance(app);
  add_compare(app);
}

}  // namespace relume::cli
