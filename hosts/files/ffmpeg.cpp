#include "files/ffmpeg.hpp"

#include <charconv>
#include <cmath>
#include <map>
#include <random>

#include "files/console.hpp"
#include "files/picture_file.hpp"

namespace relume::files {
namespace {

namespace fs = std::filesystem;
using Command = std::vector<std::string>;

Command& operator+=(Command& command, const Command& more) {
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

// The prefix keeps any name from being taken for an option or a protocol.
std::string url_of(const fs::path& path) { return fmt::format("file:{}", path.string()); }

// ffmpeg's first complaint, less its "[mov @ 0x55e0] " or "file:NAME: ".
std::string complaint_of(const Process& process, const fs::path& file) {
  std::string text = process.errors();
  if (text.starts_with(url_of(file) + ": ")) text.erase(0, url_of(file).size() + 2);
  text = text.substr(0, text.find_first_of("\r\n"));
  while (text.starts_with('[') && text.find("] ") != text.npos) text.erase(0, text.find("] ") + 2);
  return text.empty() ? "it stopped without a message" : printable(text);
}

// The number that `text` starts with, or 0.
template <class Number>
Number leading(std::string_view text) {
  Number number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

Ratio ratio_from(std::string_view text) {
  const Ratio ratio{leading<int>(text), leading<int>(text.substr(text.find_first_of("/:") + 1))};
  return ratio.numerator > 0 && ratio.denominator > 0 ? ratio : Ratio{};
}

std::map<std::string, std::string> probe(const fs::path& path) {
  const std::string entries =
      "stream=width,height,pix_fmt,r_frame_rate,avg_frame_rate,sample_aspect_ratio,nb_frames,duration,"
      "color_space,color_primaries,color_transfer,color_range:stream_side_data=rotation:"
      "format=format_name,duration";
  Process ffprobe({"ffprobe", "-v", "error", "-select_streams", "V:0", "-of", "default=noprint_wrappers=1",
                   "-show_entries", entries, url_of(path)},
                  {1});
  std::map<std::string, std::string> facts;
  for (std::string line; read_line(ffprobe.pipe(1), line);) {
    const std::size_t equals = line.find('=');
    const std::string value = line.substr(equals + 1);
    if (value != "unknown" && value != "N/A" && value != "reserved")
      facts.emplace(line.substr(0, equals), value);
  }
  if (ffprobe.wait() != 0) fail(Fault::format, "ffprobe: {}", complaint_of(ffprobe, path));
  // ffmpeg would also make a video of a text file or of a single picture.
  const std::string& container = facts["format_name"];
  if (!facts.contains("width") || container == "tty" || container == "image2" ||
      container.ends_with("_pipe")) {
    fail(Fault::format, "it has no video stream");
  }
  return facts;
}

// Only such formats name a byte order: yuv420p10le, rgb48be.
bool is_deeper_than_8_bits(std::string_view format) {
  return format.ends_with("le") || format.ends_with("be");
}

// Players take an untagged picture for BT.709 when it is larger than standard definition.
std::string scaler_matrix(const Clip& clip) {
  if (clip.matrix.starts_with("bt2020")) return "bt2020";
  if (clip.matrix == "bt709" || clip.matrix == "smpte240m" || clip.matrix == "fcc") return clip.matrix;
  return clip.matrix.empty() && clip.size.area() > std::size_t{1024} * 576 ? "bt709" : "bt601";
}

constexpr std::string_view scaler_flags = "flags=bicubic+accurate_rnd+full_chroma_int";

// Raw video has no times, so a filter prints each frame's to descriptor 3 before the frame goes out.
Command decoding(const Clip& clip) {
  const std::string filters = fmt::format(
      R"(scale={}:{}:in_color_matrix={}:{},settb=1/1000000,metadata=add:relume:1,metadata=print:relume:direct=1:file=pipe\\:3)",
      clip.size.width, clip.size.height, scaler_matrix(clip), scaler_flags);
  Command command{"ffmpeg", "-v", "error", "-nostdin", "-i", url_of(clip.path)};
  command += {"-map", "0:V:0", "-vf", filters, "-fps_mode", "passthrough", "-enc_time_base", "1/1000000"};
  command += {"-pix_fmt", clip.samples == Samples::u8 ? "rgba" : "rgba64le", "-f", "rawvideo", "pipe:1"};
  return command;
}

// Frames go to the encoder as IVF, the simplest container with times. Its numbers are little-endian.
#pragma pack(push, 1)
struct IvfHeader {
  std::array<char, 4> signature{'D', 'K', 'I', 'F'};
  std::uint16_t version = 0;
  std::uint16_t header_bytes = 32;
  std::array<char, 4> pixel_tag;
  std::uint16_t width, height;
  std::uint32_t rate_numerator, rate_denominator;
  std::uint64_t length = 0;
};

struct IvfFrameHeader {
  std::uint32_t bytes;
  std::int64_t tick;
};
#pragma pack(pop)

}  // namespace

Clip::Clip(const fs::path& file) : path(file) {
  std::map<std::string, std::string> facts;
  try {
    facts = probe(file);
  } catch (const Failure& failure) {
    fail(failure.fault(), "not a PNG, JPEG or OpenEXR picture, and cannot be read as video: {}",
         failure.what());
  }
  size = checked_size(leading<std::int64_t>(facts["width"]), leading<std::int64_t>(facts["height"]));
  pixel_aspect = ratio_from(facts["sample_aspect_ratio"]);
  if (std::abs(leading<int>(facts["rotation"])) % 180 == 90) {
    size = {size.height, size.width};
    if (pixel_aspect.numerator != 0) pixel_aspect = {pixel_aspect.denominator, pixel_aspect.numerator};
  }

  const Ratio average = ratio_from(facts["avg_frame_rate"]);
  rate = ratio_from(facts["r_frame_rate"]);
  if (rate.numerator == 0) rate = average.numerator != 0 ? average : Ratio{25, 1};
  frames = leading<std::size_t>(facts["nb_frames"]);
  if (frames == 0)
    frames = static_cast<std::size_t>(
        std::max(std::llround(leading<double>(facts["duration"]) * average.value()), 0LL));

  pixel_format = facts["pix_fmt"];
  samples = is_deeper_than_8_bits(pixel_format) ? Samples::u16 : Samples::u8;
  matrix = facts["color_space"];
  primaries = facts["color_primaries"];
  transfer = facts["color_transfer"];
  range = facts["color_range"];
  if (!pixel_format.starts_with("yuv")) {  // RGB, grey or a palette, which few encoders take
    pixel_format = samples == Samples::u8 ? "yuv444p" : "yuv444p10le";
    matrix = "bt709";
    range = "tv";
  }
}

VideoReader::VideoReader(const Clip& clip) : clip_(clip), ffmpeg_(decoding(clip), {1, 3}) {}

std::optional<TimedPicture> VideoReader::read() {
  Picture picture(clip_.size, clip_.samples);
  if (std::fread(picture.row(0), picture.pixels().size(), 1, ffmpeg_.pipe(1)) != 1) {
    check_ending();
    return std::nullopt;
  }
  std::string line;  // "frame:12   pts:400000  pts_time:0.4", then the key that the filter was asked to print
  while (read_line(ffmpeg_.pipe(3), line) && !line.starts_with("frame:")) continue;
  const auto microseconds =
      leading<double>(std::string_view(line).substr(std::min(line.find("pts:") + 4, line.size())));
  // Counted from the first frame: a clip that starts half a tick late would otherwise round both ways.
  const double time = microseconds / 1e6 * clip_.rate.value();
  if (frames_ == 0) lag_ = time - std::round(time);
  last_tick_ = std::max<std::int64_t>(last_tick_ + 1, std::llround(time - lag_));
  ++frames_;
  return TimedPicture{std::move(picture), last_tick_};
}

// ffmpeg counts a file that ends early as a success, and complains of some that play well.
void VideoReader::check_ending() {
  if (ffmpeg_.wait() != 0 || frames_ == 0) {
    fail(Fault::format, "cannot decode the video: {}", complaint_of(ffmpeg_, clip_.path));
  }
  if (ffmpeg_.errors().empty()) return;
  if (frames_ < clip_.frames - clip_.frames / 50) {
    fail(Fault::format, "the video is cut off or damaged after {} of {} frames: {}", frames_, clip_.frames,
         complaint_of(ffmpeg_, clip_.path));
  }
  say(fmt::format("{}: ffmpeg warns: {}", printable_path(clip_.path), complaint_of(ffmpeg_, clip_.path)));
}

VideoWriter::VideoWriter(const Clip& clip, const fs::path& path, const EnhanceOptions& options)
    : clip_(clip), options_(options), path_(path) {
  // ffmpeg chooses the container by the extension. A link's target is replaced, not the link.
  temporary_ =
      fs::weakly_canonical(path).parent_path() / fmt::format(".relume-{:08x}.part", std::random_device{}());
  temporary_ += path.extension();
}

VideoWriter::~VideoWriter() {
  ffmpeg_.reset();
  std::error_code ignored;
  fs::remove(temporary_, ignored);
}

std::vector<std::string> VideoWriter::command(std::int64_t first_tick) const {
  // ffmpeg starts each input at time 0, so a picture that starts after its sound needs its delay back.
  const double delay = static_cast<double>(first_tick) / clip_.rate.value();
  Command command{"ffmpeg", "-v", "error", "-nostdin", "-itsoffset", fmt::format("{:.6f}", delay)};
  command += {"-f", "ivf", "-c:v", "rawvideo", "-i", "pipe:0", "-i", url_of(clip_.path)};
  command += {"-map", "0:v", "-map", "1:a?", "-map_metadata", "1", "-fps_mode", "passthrough"};

  // Another kind of container may not take the streams as they are; Matroska takes any sound.
  const bool same_container = lower_extension(path_) == lower_extension(clip_.path);
  if (same_container) command += {"-map", "1:s?", "-c:s", "copy"};
  if (same_container || lower_extension(path_) == ".mkv") command += {"-c:a", "copy"};

  const auto [wide, high] = clip_.pixel_aspect;
  command +=
      {"-vf", fmt::format("scale=out_color_matrix={}:out_range={}:{},setsar={}/{}:max=65535",
                          scaler_matrix(clip_), clip_.range == "pc" ? "pc" : "tv", scaler_flags, wide, high)};
  for (const auto& [option, value] : {std::pair("-c:v", options_.codec),
                                      {"-pix_fmt", clip_.pixel_format},
                                      {"-colorspace", clip_.matrix},
                                      {"-color_primaries", clip_.primaries},
                                      {"-color_trc", clip_.transfer},
                                      {"-color_range", clip_.range}}) {
    if (!value.empty()) command += {option, value};
  }
  // An encoder takes the measure of quality that it knows: older ones have no rate factor.
  command += {"-crf", std::to_string(options_.crf), "-q:v", "2", "-n", url_of(temporary_)};
  return command;
}

void VideoWriter::write(const TimedPicture& frame) {
  const Picture& picture = frame.picture;
  if (!ffmpeg_) {
    ffmpeg_.emplace(command(frame.tick), std::vector{0});
    const IvfHeader header{.pixel_tag = picture.samples() == Samples::u8 ? std::array{'R', 'G', 'B', 'A'}
                                                                         : std::array{'R', 'B', 'A', '@'},
                           .width = static_cast<std::uint16_t>(picture.size().width),
                           .height = static_cast<std::uint16_t>(picture.size().height),
                           .rate_numerator = static_cast<std::uint32_t>(clip_.rate.numerator),
                           .rate_denominator = static_cast<std::uint32_t>(clip_.rate.denominator)};
    send(std::as_bytes(std::span(&header, 1)));
  }
  const IvfFrameHeader header{static_cast<std::uint32_t>(picture.pixels().size()), frame.tick};
  send(std::as_bytes(std::span(&header, 1)));
  send(picture.pixels());
}

void VideoWriter::send(std::span<const std::byte> bytes) {
  if (std::fwrite(bytes.data(), bytes.size(), 1, ffmpeg_->pipe(0)) != 1) fail_to_write();
}

// Some versions of ffmpeg exit with 0 after a write has failed.
void VideoWriter::commit() {
  if (ffmpeg_->wait() != 0 || ffmpeg_->errors().find("Error") != std::string::npos) fail_to_write();
  std::error_code error;
  fs::rename(temporary_, fs::weakly_canonical(path_), error);
  if (error) fail(Fault::file, "cannot write {}: {}", printable_path(path_), error.message());
}

void VideoWriter::fail_to_write() {
  ffmpeg_->wait();
  fail(Fault::file, "cannot write {}: ffmpeg: {}", printable_path(path_), complaint_of(*ffmpeg_, temporary_));
}

}  // namespace relume::files
