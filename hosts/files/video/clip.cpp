#include "files/video/clip.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/utf8.hpp"
#include "files/ffmpeg.hpp"
#include "files/formats/formats.hpp"
#include "files/video/pixel_formats.hpp"

namespace relume::files {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

json ask(const fs::path& path, const Words& questions) {
  const Finished ffprobe =
      run_to_end(Words{"ffprobe", "-v", "error", "-of", "json", url_of(path)} + questions);
  json answer = json::parse(ffprobe.output, nullptr, false);
  if (!ffprobe.succeeded || !answer.is_object()) {
    fail(Fault::format, "ffprobe: {}", complaint_in(ffprobe.messages, path));
  }
  return answer;
}

std::string word(const json& object, const char* key) {
  const std::string text = object.value(key, "");
  return text == "unknown" || text == "reserved" || text == "unspecified" ? "" : text;
}

Time time_in(const json& object, const char* key) {
  return Time(std::llround(leading_number(word(object, key)) * 1e6));
}

ClipStream stream_from(const json& stream) {
  ClipStream found{.index = stream.value("index", 0),
                   .kind = word(stream, "codec_type"),
                   .codec = word(stream, "codec_name"),
                   .codec_tag = word(stream, "codec_tag_string"),
                   .channels = stream.value("channels", 0),
                   .tags = stream.value("tags", Tags{}),
                   .time_base = ratio_from(word(stream, "time_base")),
                   .frames = std::llround(leading_number(word(stream, "nb_frames"))),
                   .duration = stream.value("duration_ts", std::int64_t{0})};
  for (const auto& [name, is_set] : stream.value("disposition", std::map<std::string, int>{})) {
    if (is_set != 0) found.dispositions.push_back(name);
  }
  return found;
}

void read_side_data(const json& owner, Clip& clip) {
  for (const json& data : owner.value("side_data_list", json::array())) {
    const auto number = [&](const char* key) { return ratio_from(word(data, key)).value(); };
    if (data.contains("red_x")) {
      Primaries& primaries = clip.mastering.primaries.emplace();
      for (std::size_t at = 0; const char* key : {"red_x", "red_y", "green_x", "green_y", "blue_x", "blue_y",
                                                  "white_point_x", "white_point_y"}) {
        primaries.at(at++) = static_cast<float>(number(key));
      }
    }
    if (data.contains("max_luminance")) {
      clip.mastering.most_light = number("max_luminance");
      clip.mastering.least_light = number("min_luminance");
    }
    if (data.contains("max_content")) {
      clip.mastering.brightest_pixel = data.value("max_content", 0);
      clip.mastering.brightest_frame = data.value("max_average", 0);
    }
    for (const auto& [mark, name] : {std::pair("Closed Captions", "closed captions"),
                                     {"DOVI", "Dolby Vision data"},
                                     {"SMPTE2094", "HDR10+ data"},
                                     {"Stereo", "the stereo layout"},
                                     {"Spherical", "the spherical layout"},
                                     {"ICC", "the ICC profile"}}) {
      const bool is_new = std::ranges::count(clip.extras, name) == 0;
      if (is_new && word(data, "side_data_type").find(mark) != std::string::npos)
        clip.extras.emplace_back(name);
    }
  }
}

// A decoder knows better than a container, which may also know what the decoder does not.
void read_format(const json& stream, const json& frame, Clip& clip) {
  const auto either = [&](const char* key) { return word(word(frame, key).empty() ? stream : frame, key); };
  VideoFormat& format = clip.format;
  format.size = {stream.value("width", 0), stream.value("height", 0)};
  format.pixel_aspect = ratio_from(word(stream, "sample_aspect_ratio"));
  format.tags = {either("color_space"), either("color_primaries"), either("color_transfer"),
                 either("color_range"), either("chroma_location")};
  clip.pixel_format = either("pix_fmt");
  format.layout = layout_of(clip.pixel_format).value_or(PixelLayout{});
  if (tag_in(clip.video_stream().tags, "alpha_mode") == "1") format.layout.alpha = true;

  const std::string order = word(stream, "field_order");
  if (frame.value("interlaced_frame", 0) != 0) {
    format.fields = frame.value("top_field_first", 0) != 0 ? Fields::top_first : Fields::bottom_first;
  } else if (order.size() == 2) {
    format.fields = order[0] == 't' ? Fields::top_first : Fields::bottom_first;
  }

  // For fields, and for a rate that varies, the first of these can be far above the true one.
  const Ratio base = ratio_from(word(stream, "r_frame_rate")),
              average = ratio_from(word(stream, "avg_frame_rate"));
  format.rate = base && !(average && base.value() > 1.5 * average.value()) ? base : average;
  if (!format.rate) format.rate = {25, 1};
  read_side_data(stream, clip);
  read_side_data(frame, clip);
}

}  // namespace

std::string tag_in(const Tags& tags, std::string_view key) {
  for (const auto& [name, value] : tags) {
    if (boost::iequals(name, key, std::locale::classic())) return value;
  }
  return "";
}

bool ClipStream::is_cover() const { return std::ranges::count(dispositions, "attached_pic") > 0; }

double leading_number(std::string_view text) {
  double number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return std::abs(number) < 1e17 ? number : 0;
}

Ratio ratio_from(std::string_view text) {
  const Ratio ratio{std::llround(leading_number(text)),
                    std::llround(leading_number(text.substr(text.find_first_of("/:") + 1)))};
  return ratio.numerator > 0 && ratio.denominator > 0 ? ratio : Ratio{};
}

Clip probe_clip(const fs::path& path) try {
  const Words first_frames{"-show_frames", "-read_intervals", "%+#3"};
  json answer = ask(path, first_frames + Words{"-show_format", "-show_streams", "-show_chapters"});
  const json& file = answer["format"];
  Clip clip{.path = path,
            .container = word(file, "format_name"),
            .tags = file.value("tags", Tags{}),
            .start = time_in(file, "start_time"),
            .duration = time_in(file, "duration"),
            .chapters = answer["chapters"].size(),
            .streams = {}};
  std::ranges::transform(answer["streams"], std::back_inserter(clip.streams), stream_from);
  const auto video = std::ranges::find_if(
      clip.streams, [](const ClipStream& stream) { return stream.kind == "video" && !stream.is_cover(); });
  // ffmpeg would also make a video of a text file or of a single picture.
  const bool is_picture =
      clip.container == "image2" || (clip.container.ends_with("_pipe") && clip.container != "jpeg_pipe");
  if (video == clip.streams.end() || clip.container == "tty" || is_picture) {
    fail(Fault::format, "it has no video stream");
  }
  clip.video = video - clip.streams.begin();
  const auto frame_in = [&](json& frames) {
    const auto found = std::find_if(frames.begin(), frames.end(), [&](const json& frame) {
      return frame.value("stream_index", -1) == video->index;
    });
    return found != frames.end() ? *found : json::object();
  };
  json frame = frame_in(answer["frames"]);
  if (frame.empty())
    frame =
        frame_in(ask(path, first_frames + Words{"-select_streams", std::to_string(video->index)})["frames"]);
  read_format(answer["streams"][clip.video], frame, clip);
  return clip;
} catch (const json::exception& error) {
  fail(Fault::format, "ffprobe's answer makes no sense: {}", printable(error.what()));
}

std::vector<fs::path> files_named_by(const fs::path& path) {
  const std::string start = read_file(path, 1024);
  const auto has = [&](std::string_view mark) { return start.find(mark) != std::string::npos; };
  if (!has("ffconcat") && !has("#EXTM3U") && !has("<MPD") && !has("<CompositionPlaylist")) return {};

  // Only ffprobe's log tells, and only of the files that it gets to.
  const std::string log =
      run_to_end({"ffprobe", "-v", "debug", "-count_packets", "-show_streams", url_of(path)}).messages;
  constexpr std::string_view before = "Opening '", after = "' for reading";
  std::vector<fs::path> files;
  for (std::size_t at = 0; (at = log.find(before, at)) != std::string::npos;) {
    at += before.size();
    const std::string name = log.substr(at, log.find(after, at) - at);
    files.push_back(utf8_path(name.starts_with("file:") ? name.substr(5) : name));
  }
  return files;
}

bool has_video_name(const fs::path& path) {
  constexpr std::string_view extensions =
      ".3gp .apng .asf .avi .dv .f4v .flv .gif .h264 .h265 .hevc .ivf .m2ts .m2v .m4v .mjpeg .mjpg .mkv .mov "
      ".mp4 "
      ".mpeg .mpg .mts .mxf .nut .ogv .qt .ts .vob .webm .wmv .y4m ";
  return path.has_extension() && extensions.find(lower_extension(path) + ' ') != std::string::npos;
}

}  // namespace relume::files
