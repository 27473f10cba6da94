#include "files/video/encoders.hpp"

#include <algorithm>
#include <sstream>

#include "base/error.hpp"
#include "files/ffmpeg.hpp"
#include "files/formats/formats.hpp"
#include "files/video/pixel_formats.hpp"

namespace relume::files {
namespace {

constexpr int usual_crf = 16;

bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

Words words_after(const std::string& text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  if (at == std::string::npos) return {};
  std::istringstream line(text.substr(at + mark.size(), text.find('\n', at) - at - mark.size()));
  return {std::istream_iterator<std::string>(line), {}};
}

std::string x265_parameters(const Mastering& mastering) {
  std::string text = "log-level=error";
  if (mastering.primaries) {
    const auto point = [&](std::size_t at) {
      return fmt::format("({:.0f},{:.0f})", 50000 * mastering.primaries->at(at),
                         50000 * mastering.primaries->at(at + 1));
    };
    text += fmt::format(":master-display=G{}B{}R{}WP{}L({:.0f},{:.0f})", point(2), point(4), point(0),
                        point(6), 10000 * mastering.most_light, 10000 * mastering.least_light);
  }
  if (mastering.brightest_pixel > 0) {
    text += fmt::format(":max-cll={},{}", mastering.brightest_pixel, mastering.brightest_frame);
  }
  return text;
}

enum class Owner { every_encoder, some_encoder, container };

// After one of ffmpeg's switches a value would be taken for a file to write, so the key must be an option
// that has one.
Owner owner_of(const std::string& key) {
  if (key == "q" || key == "tag") return Owner::every_encoder;
  static const std::string help = run_to_end({"ffmpeg", "-hide_banner", "-h", "full"}).output;
  const std::string mark = "\n  -" + key + ' ';
  std::optional<Owner> owner;
  for (std::size_t at = 0; (at = help.find(mark, at)) != std::string::npos; ++at) {
    const Words line = words_after(help.substr(at + 1, 200), mark.substr(1));
    if (line.size() < 2 || !line[1].starts_with('E')) continue;
    if (help.rfind("AVOptions:", at) == help.find("AVOptions:")) return Owner::every_encoder;
    if (!has(line[1], "V") && !has(line[1], "A")) return Owner::container;
    owner = Owner::some_encoder;
  }
  if (!owner)
    fail(Fault::invalid_argument, "--encoder-option: no encoder of ffmpeg's has '{}'", printable(key));
  return *owner;
}

}  // namespace

const Container& container_of(const std::filesystem::path& path) {
  static const Container containers[] = {
      {".mp4 .m4v .f4v ", {"libx264", "libx265", "libvpx-vp9", "libaom-av1", "libopenh264", "mpeg4"}, true},
      {".mov .qt ", {"libx264", "prores_ks", "libx265", "png"}, true},
      {".mkv .nut ", {"libx264", "libx265", "ffv1"}, true},
      {".webm ", {"libvpx-vp9", "libaom-av1", "libvpx"}, true},
      {".ts .m2ts .mts ", {"libx264", "libx265", "mpeg2video"}, true},
      {".flv .3gp ", {"libx264", ""}, true},
      {".wmv .asf ", {"wmv2"}, true},
      {".avi ", {"mpeg4", "ffv1"}, false},
      {".ogv ", {"libtheora", "libvpx"}, false},
      {".mpg .mpeg .vob .m2v .mxf ", {"mpeg2video"}, false},
      {".gif ", {"gif"}, true},
      {".png .apng ", {"apng"}, true},
      {"", {""}, false}};
  const std::string extension = lower_extension(path) + ' ';
  if (path.has_extension() && has(".m3u8 .m3u .mpd .ism .f4m ", extension)) {
    fail(Fault::unsupported, "{} would be several files; write one, and let ffmpeg split it",
         printable_path(path));
  }
  return *std::ranges::find_if(containers, [&](const Container& container) {
    return container.extensions.empty() || (path.has_extension() && has(container.extensions, extension));
  });
}

std::optional<Encoder> Encoder::find(const std::string& name) {
  Encoder encoder;
  if (name.empty()) return encoder;
  const std::string help = run_to_end({"ffmpeg", "-hide_banner", "-h", "encoder=" + name}).output;
  if (!help.starts_with("Encoder ")) return std::nullopt;
  encoder.help_ = help.substr(0, help.find("\nEncoder "));
  encoder.name = words_after(help, "Encoder ").at(0);
  const Words listed = words_after(encoder.help_, "Supported pixel formats:");
  std::ranges::copy_if(listed, std::back_inserter(encoder.pixel_formats),
                       [](const std::string& format) { return layout_of(format).has_value(); });
  if (!listed.empty() && encoder.pixel_formats.empty()) {
    encoder.device = listed[0];
    encoder.pixel_formats = {"nv12", "p010le"};
  }
  return encoder;
}

bool Encoder::is_for_delivery(std::string_view name) {
  return !has(name, "rgb") &&
         std::ranges::any_of(std::array{"264", "265", "hevc", "vp8", "vp9", "vpx", "av1", "mpeg"},
                             [&](const char* codec) { return has(name, codec); });
}

bool Encoder::has_option(std::string_view key) const { return has(help_, fmt::format("\n  -{} ", key)); }

Words Encoder::options(const EnhanceOptions& given, const Clip& clip, int index, Words& ignored) const {
  std::vector<std::pair<std::string, std::string>> options;
  const auto is_given = [&](const char* key) { return !given_option(given, key).empty(); };
  // An encoder takes the measure of quality that it knows, unless the user has set a rate.
  const std::string crf = std::to_string(given.crf.value_or(usual_crf));
  const char* measure = has_option("crf") ? "crf" : has_option("cq") ? "cq" : nullptr;
  if (measure == nullptr && (!device.empty() || name.ends_with("_qsv"))) measure = "global_quality";
  if (given.crf && measure == nullptr) ignored.emplace_back("--crf");
  if (given.crf || !(is_given("b") || is_given("qp"))) {
    if (measure != nullptr) options = {{measure, crf}, {"b", name == "libvpx" ? "100M" : "0"}};
    if (measure == nullptr) options = {{"q", name == "libtheora" ? "10" : "2"}};
  }

  if (has_option("cpu-used")) options.emplace_back("cpu-used", "4");  // by default a few frames a minute
  if (has_option("row-mt")) options.emplace_back("row-mt", "1");
  if (name.starts_with("libvpx")) options.emplace_back("auto-alt-ref", "0");  // which alpha cannot have
  if (clip.format.fields != Fields::progressive &&
      (name == "libx264" || name.starts_with("mpeg") || name.starts_with("prores"))) {
    options.emplace_back("flags", "+ildct+ilme");
  }

  Words words;
  for (const auto& [key, value] : given.encoder_options) {
    if (key == "pix_fmt" || (key == "x265-params" && name == "libx265")) continue;
    const Owner owner = owner_of(key);
    if (owner == Owner::container) {
      words += {'-' + key, value};
    } else if (owner == Owner::some_encoder && !name.empty() && !has_option(key)) {
      ignored.push_back(key);
    } else {
      std::erase_if(options, [&, &key = key](const auto& option) { return option.first == key; });
      options.emplace_back(key, value);
    }
  }
  if (name == "libx265") {
    const std::string more = given_option(given, "x265-params");
    options.emplace_back("x265-params", x265_parameters(clip.mastering) + (more.empty() ? "" : ":") + more);
  }
  for (const auto& [key, value] : options) words += {fmt::format("-{}:{}", key, index), value};
  return words;
}

std::string given_option(const EnhanceOptions& options, std::string_view key) {
  const auto found = options.encoder_options.find(std::string(key));
  return found != options.encoder_options.end() ? found->second : "";
}

}  // namespace relume::files
