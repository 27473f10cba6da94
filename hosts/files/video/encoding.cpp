#include "files/video/encoding.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "files/ffmpeg.hpp"
#include "files/formats/formats.hpp"
#include "files/interrupt.hpp"
#include "files/video/matroska.hpp"
#include "files/video/pixel_formats.hpp"

namespace relume::files {
namespace {

using Model = PixelLayout::Model;

struct Candidate {
  std::array<int, 9> costs;  // the weightiest first
  const Encoder* encoder;
  std::string pixel_format;

  [[nodiscard]] bool loses_something() const { return costs[0] + costs[1] + costs[2] + costs[3] > 0; }
};

std::vector<Encoder> encoders_for(const Clip& clip, const std::filesystem::path& path,
                                  const std::string& named, bool only_first) {
  Words names = container_of(path).encoders;
  const auto prefer = [&](const char* name) {
    std::ranges::stable_partition(names, [&](const std::string& each) { return each == name; });
  };
  if (clip.format.tags.space().is_hdr()) prefer("libx265");
  if (clip.video_stream().codec == "prores") prefer("prores_ks");
  if (lower_extension(path) == lower_extension(clip.path)) names.push_back(clip.video_stream().codec);
  if (!named.empty()) names = {named};
  std::vector<Encoder> encoders;
  for (const std::string& name : names) {
    if (auto encoder = Encoder::find(name)) encoders.push_back(std::move(*encoder));
    if (only_first && !encoders.empty()) break;
  }
  if (encoders.empty()) fail(Fault::unsupported, "Unknown encoder '{}'", printable(names[0]));
  return encoders;
}

// First whatever loses nothing; among those, the order of the encoders; and then the format most like the
// clip's.
std::vector<Candidate> candidates_for(const Footage& footage, const std::vector<Encoder>& encoders,
                                      const std::string& named) {
  constexpr std::size_t most_for_an_encoder = 4;  // a hardware encoder lists more than its chip can do
  const Clip& clip = footage.clip;
  const PixelLayout& wanted = clip.format.layout;
  std::vector<Candidate> all;
  for (int rank = 0; const Encoder& encoder : encoders) {
    Words formats = encoder.name == "gif" ? Words{"pal8"} : encoder.pixel_formats;
    if (formats.empty()) formats = {clip.pixel_format, name_of(wanted), "yuv420p"};
    if (!named.empty()) formats = {named};
    const bool only_yuv = Encoder::is_for_delivery(encoder.name);
    std::vector<Candidate> own;
    for (const std::string& format : formats) {
      std::optional<PixelLayout> layout = layout_of(format);
      if (!layout) continue;
      if (encoder.name == "prores_ks" && clip.video_stream().codec == "prores") layout->bits = wanted.bits;
      const int coarser =
          std::max(layout->shift_x - wanted.shift_x, 0) + std::max(layout->shift_y - wanted.shift_y, 0);
      const int finer =
          std::max(wanted.shift_x - layout->shift_x, 0) + std::max(wanted.shift_y - layout->shift_y, 0);
      const bool has_few_colours =
          format == "pal8" || format.ends_with("rgb8") || layout->model == Model::grey;
      const Model model = wanted.model == Model::rgb && only_yuv ? Model::yuv : wanted.model;
      const bool loses_colour = has_few_colours && wanted.model != Model::grey;
      own.push_back({{footage.transparency != Transparency::none && !layout->alpha, loses_colour,
                      std::max(wanted.bits - layout->bits, 0), wanted.model == Model::grey ? 0 : coarser,
                      rank, layout->model != model, finer + layout->bits - wanted.bits,
                      layout->alpha != (wanted.alpha && !only_yuv),
                      format != clip.pixel_format || format.starts_with("yuvj")},
                     &encoder,
                     format});
    }
    std::ranges::stable_sort(own, {}, &Candidate::costs);
    all.insert(all.end(), own.begin(),
               own.begin() + static_cast<int>(std::min(own.size(), most_for_an_encoder)));
    ++rank;
  }
  if (all.empty()) fail(Fault::invalid_argument, "ffmpeg has no pixel format '{}'", printable(named));
  std::ranges::stable_sort(all, {}, &Candidate::costs);
  return all;
}

std::string loss_in(const VideoFormat& stored, const Footage& footage, bool has_palette) {
  const VideoFormat& format = footage.clip.format;
  const bool holds_alpha =
      stored.layout.alpha && !(has_palette && footage.transparency == Transparency::partial);
  if (footage.transparency != Transparency::none && !holds_alpha) {
    return "it would lose the transparency; .mov, .mkv and .webm keep it with their default encoders";
  }
  const bool holds_range =
      stored.layout.bits >= std::min(format.layout.bits, 10) && stored.tags.transfer == format.tags.transfer;
  if (format.tags.space().is_hdr() && !holds_range) {
    return "it would lose the range of HDR; .mp4, .mkv and .webm keep it with their default encoders";
  }
  return "";
}

}  // namespace

Encoding::Encoding(const Footage& footage, const std::filesystem::path& path, const EnhanceOptions& options)
    : footage_(footage), options_(options), path_(path), sample_(path) {
  const Time shortest =
      std::min(footage.timeline.shortest_step(), time_of(1 / footage.clip.format.rate.value()));
  if (lower_extension(path) == ".gif" && shortest < Time(9500)) {
    fail(Fault::unsupported, "cannot write {}: it would lose frames, for a GIF has at most 100 a second",
         printable_path(path));
  }
  // Each question to ffmpeg takes a tenth of a second, and the first encoder is nearly always right.
  std::set<std::string> tried;
  std::string first_cause;
  for (const bool only_first : {true, false}) {
    const std::vector<Encoder> encoders = encoders_for(footage.clip, path, options.codec, only_first);
    for (const Candidate& candidate : candidates_for(footage, encoders, given_option(options, "pix_fmt"))) {
      if (only_first && candidate.loses_something()) break;
      encoder_ = *candidate.encoder;
      pixel_format_ = candidate.pixel_format;
      // An option may be why an encoder has failed, and one that ignores it is no answer to that.
      const bool evades = !first_cause.empty() && !options.encoder_options.empty() && !warning().empty();
      if (evades || !tried.insert(encoder_.name + ' ' + pixel_format_).second) continue;
      for (const Ratio tick : ticks()) {
        tick_ = tick;
        const std::string cause = try_out();
        if (cause.empty()) return;
        // A loss says more than ffmpeg's complaint about a format that was only tried to avoid it.
        const bool says_more = cause.starts_with("it would lose") && options.encoder_options.empty();
        if (first_cause.empty() || says_more) first_cause = cause;
      }
    }
  }
  fail(Fault::unsupported, "cannot write {}: {}", printable_path(path), first_cause);
}

// A frame's length suits every encoder and container, so it is the tick wherever it changes no time.
std::vector<Ratio> Encoding::ticks() const {
  const Ratio rate = footage_.clip.format.rate, own = footage_.clip.video_stream().time_base;
  const Timeline& timeline = footage_.timeline;
  const Ratio frame{rate.denominator, rate.numerator};
  if (timeline.lies_on(rate, own)) return {frame};
  const double shortest = std::max(seconds(timeline.shortest_step()), 0.001);
  const bool fits = shortest * rate.value() >= 0.75;
  const Ratio even = fits ? frame : Ratio{1, std::llround(std::ceil(0.95 / shortest))};
  const bool repeats_frames = lower_extension(path_) == ".avi" && (!fits || timeline.usual_step() == Time{});
  if (!container_of(path_).keeps_times && !repeats_frames) return {even};
  if (own.denominator > 65535) return {own, {1, 60000}, even};  // MPEG-4 counts in 16 bits
  return {own, even};
}

bool Encoding::moves_times() const {
  const bool has_no_times =
      std::ranges::count(Words{".y4m", ".h264", ".h265", ".hevc", ".mjpeg", ".m2v", ".mxf", ".dv"},
                         lower_extension(path_)) > 0;
  const bool varies = footage_.timeline.times.size() > 2 && footage_.timeline.usual_step() == Time{};
  return varies &&
         (has_no_times || (tick_.value() > 0.01 &&
                           !footage_.timeline.lies_on({tick_.denominator, tick_.numerator}, {1, 1000})));
}

void Encoding::choose_tags() {
  const VideoFormat& format = footage_.clip.format;
  stored_ = format;
  stored_.layout = layout_of(pixel_format_).value_or(format.layout);
  ColourTags& tags = stored_.tags;
  if (stored_.layout.model != format.layout.model) {
    const bool is_rgb = stored_.layout.model == Model::rgb;
    tags.matrix = is_rgb ? "gbr" : tags.primaries == "bt2020" ? "bt2020nc" : "bt709";
    tags.range = is_rgb ? "pc" : "tv";
  }
  if (pixel_format_.starts_with("yuvj")) tags.range = "pc";  // the one fact that ffprobe does not describe
}

// Gives the cause if it does not work.
std::string Encoding::try_out() {
  stop_if_interrupted();
  choose_tags();
  const VideoFormat& format = footage_.clip.format;
  std::string frames = matroska_header(format, footage_.clip.mastering);
  VideoFrame frame{.planes = std::vector<std::byte>(format.frame_bytes())};
  for (const double time : {0.0, 1 / format.rate.value()}) {
    frame.time = time_of(time);
    frames.append(matroska_frame_header(frame)).append(frame.planes.size(), '\0');
  }
  const Finished ffmpeg =
      run_to_end(input({}) + Words{"-map", "0"} + output(0) + Words{"-y", url_of(sample())}, frames);
  if (!ffmpeg.succeeded) return "ffmpeg: " + complaint_in(ffmpeg.messages, sample());
  VideoFormat found;
  try {
    found = probe_clip(sample()).format;
  } catch (const Failure&) {
    return "it would hold no video";
  }

  // Where a tag is not recorded, the samples must be what players assume.
  if (found.layout.model == Model::yuv && stored_.layout.model == Model::yuv) {
    if (found.is_full_range() != stored_.is_full_range())
      stored_.tags.range = found.is_full_range() ? "pc" : "tv";
    if (found.matrix() != stored_.matrix()) stored_.tags.matrix = found.tags.matrix;
  }
  return loss_in(found, footage_, encoder_.name == "gif");
}

// ffmpeg starts each input at time 0, so a picture that starts after its sound needs its delay back.
Words Encoding::input(Time first) const {
  Words words{"ffmpeg", "-v", "error", "-nostdin"};
  if (!encoder_.device.empty())
    words += {"-init_hw_device", encoder_.device + "=gpu", "-filter_hw_device", "gpu"};
  return words + Words{"-itsoffset", fmt::format("{}us", first.count()), "-f", "matroska", "-i", "pipe:0"};
}

// From version 7.1 on, ffmpeg tags a file as the last filter tags the frames, whatever the options say.
std::string Encoding::filters() const {
  const VideoFormat& format = footage_.clip.format;
  const auto range = [](const VideoFormat& of) { return of.is_full_range() ? "pc" : "tv"; };
  const auto word = [](const std::string& tag) { return tag.empty() ? "unknown" : tag; };
  constexpr const char* field_modes[] = {"prog", "tff", "bff"};
  std::string text = fmt::format(
      "scale=in_range={}:out_range={}:in_color_matrix={}:out_color_matrix={}:interl={:d}:"
      "flags=bicubic+accurate_rnd+full_chroma_int",
      range(format), range(stored_), format.matrix(),
      stored_.layout.model == Model::yuv ? stored_.matrix() : format.matrix(),
      format.fields != Fields::progressive);
  if (pixel_format_ == "pal8") {  // each frame gets its own palette, so that nothing need be held back
    text += fmt::format(
        ",split[a][b];[a]palettegen=stats_mode=single:reserve_transparent={:d}[p];[b][p]paletteuse=new=1",
        footage_.transparency != Transparency::none);
  } else {
    text += ",format=" + pixel_format_;
  }
  const ColourTags& tags = stored_.tags;
  text += fmt::format(
      ",setsar={}/"
      "{}:max=65535,setparams=field_mode={}:range={}:colorspace={}:color_primaries={}:color_trc={}",
      format.pixel_aspect.numerator, format.pixel_aspect.denominator,
      field_modes[static_cast<int>(format.fields)], word(tags.range), word(tags.matrix), word(tags.primaries),
      word(tags.transfer));
  return encoder_.device.empty() ? text : text + ",hwupload";
}

Words Encoding::output(int index) const {
  const auto option = [&](const char* key) { return fmt::format("-{}:{}", key, index); };
  Words words{option("filter"), filters(), option("fps_mode"), "passthrough"};
  words += {option("enc_time_base"), fmt::format("{}/{}", tick_.numerator, tick_.denominator)};
  if (!encoder_.name.empty()) words += {option("c"), encoder_.name};
  // Without this, newer versions convert to the range that they think usual for the encoder.
  if (stored_.layout.model == Model::yuv && stored_.is_full_range()) words += {option("color_range"), "pc"};
  if (lower_extension(path_) == ".png") words += {"-f", "apng"};
  if (lower_extension(path_) == ".y4m") words += {"-strict", "unofficial"};  // for more than 8 bits
  const bool is_quicktime = lower_extension(path_) == ".mp4" || lower_extension(path_) == ".mov";
  if (encoder_.name == "libx265" && is_quicktime)
    words += {option("tag"), "hvc1"};  // Apple's players need it
  Words ignored;
  return words + encoder_.options(options_, footage_.clip, index, ignored);
}

// A frame lasts until the next. ffmpeg gives the last one the usual length, unless it is told otherwise.
Words Encoding::last_duration(int index, Time last) const {
  const double length = seconds(footage_.timeline.last_duration);
  if (length <= 0) return {};
  if (encoder_.name == "gif") return {"-final_delay", fmt::format("{:.0f}", 100 * length)};
  if (encoder_.name == "apng") return {"-final_delay", fmt::format("{:.3f}", length)};
  if (!container_of(path_).keeps_times || std::abs(length * footage_.clip.format.rate.value() - 1) < 0.05)
    return {};
  return {fmt::format("-bsf:{}", index),
          fmt::format("setts=pts=PTS:dts=DTS:duration='if(gte(PTS*TB,{:.4f}),{:.6f}/TB,DURATION)'",
                      seconds(last) - 0.002, length)};
}

std::string Encoding::warning() const {
  Words ignored;
  std::ignore = encoder_.options(options_, footage_.clip, 0, ignored);
  return ignored.empty() ? ""
                         : fmt::format("the encoder {} ignores {}", encoder_.name, fmt::join(ignored, ", "));
}

}  // namespace relume::files
