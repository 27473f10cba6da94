#include "files/video/decoder.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "files/ffmpeg.hpp"
#include "files/video/pixel_formats.hpp"

namespace relume::files {
namespace {

std::string_view after(std::string_view text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  return at == text.npos ? "" : text.substr(at + mark.size());
}

Words input_of(const Clip& clip) {
  const ClipStream& video = clip.video_stream();
  Words words{"-i", url_of(clip.path), "-map", fmt::format("0:{}", video.index)};
  // ffmpeg's own decoders for these ignore alpha.
  if (clip.format.layout.alpha && video.codec == "vp8") return Words{"-c:v", "libvpx"} + words;
  if (clip.format.layout.alpha && video.codec == "vp9") return Words{"-c:v", "libvpx-vp9"} + words;
  return words;
}

Time seek_for(const Clip& clip, const Timeline& timeline, std::int64_t first) {
  const auto& times = timeline.times;
  if (!clip.has_index() || first < 2 || first > std::ssize(times)) return {};
  return (times[first - 2] + times[first - 1]) / 2;
}

// ffmpeg 5.1 raises some alpha codes by one on the way to planes of 8-bit RGBA, so those are split here.
bool comes_packed(const PixelLayout& layout) { return name_of(layout) == "gbrap"; }

std::vector<std::byte> split_rgba(const std::vector<std::byte>& packed) {
  std::vector<std::byte> planes;
  planes.reserve(packed.size());
  for (const std::size_t channel : {1, 2, 0, 3}) {
    for (std::size_t at = channel; at < packed.size(); at += 4) planes.push_back(packed[at]);
  }
  return planes;
}

// Raw video has no times, so a filter prints each frame's among the messages before the frame goes out.
Words decoding(const Clip& clip, Time seek) {
  const VideoFormat& format = clip.format;
  const std::string filters = fmt::format(
      "scale={}:{}:in_range={range}:out_range={range}:in_color_matrix={matrix}:out_color_matrix={matrix}:"
      "flags=bicubic+accurate_rnd+full_chroma_int,format={layout},settb=1/1000000,metadata=add:relume:1,"
      R"(metadata=print:relume:direct=1:file=pipe\\:2)",
      format.size.width, format.size.height, fmt::arg("range", format.is_full_range() ? "pc" : "tv"),
      fmt::arg("matrix", format.matrix()),
      fmt::arg("layout", comes_packed(format.layout) ? "rgba" : name_of(format.layout)));
  Words command{"ffmpeg", "-v", "repeat+error", "-nostdin"};
  if (seek > Time{}) command += {"-ss", fmt::format("{}us", seek.count()), "-copyts", "-start_at_zero"};
  command +=
      input_of(clip) + Words{"-vf", filters, "-fps_mode", "passthrough", "-enc_time_base", "1/1000000"};
  command += {"-flush_packets", "1", "-f", "rawvideo", "pipe:1"};
  // ffmpeg counts a transport stream's times from the first of the streams in use, so the sound must be.
  const bool has_sound = std::ranges::count(clip.streams, "audio", &ClipStream::kind) > 0;
  if (has_sound && clip.container.starts_with("mpeg"))
    command += {"-map", "0:a", "-c", "copy", "-f", "null", "-"};
  return command;
}

}  // namespace

Clip open_clip(const std::filesystem::path& path) {
  Clip clip = probe_clip(path);
  VideoFormat& format = clip.format;
  std::ignore = format.matrix();
  format.layout = planar(format.layout);
  if (format.size.area() > 0) checked_size(format.size.width, format.size.height);

  const Finished first =
      run_to_end(Words{"ffmpeg", "-v", "error", "-nostdin"} + input_of(clip) +
                 Words{"-frames:v", "1", "-fps_mode", "passthrough", "-f", "framecrc", "-"});
  const std::string_view size = after(first.output, "#dimensions 0: ");
  if (size.empty()) fail(Fault::format, "cannot decode the video: {}", complaint_in(first.messages, path));
  const Size stored = format.size;
  format.size =
      checked_size(std::llround(leading_number(size)), std::llround(leading_number(after(size, "x"))));
  format.pixel_aspect = ratio_from(after(first.output, "#sar 0: "));
  const bool is_turned = stored != format.size && stored == Size{format.size.height, format.size.width};
  if (is_turned || format.size.height < 2) format.fields = Fields::progressive;
  return clip;
}

Decoder::Decoder(const Clip& clip, const Timeline& timeline, std::int64_t first)
    : clip_(clip),
      timeline_(timeline),
      seek_(seek_for(clip, timeline, first)),
      ffmpeg_(decoding(clip, seek_)) {
  if (seek_ > Time{}) first_number_ = first;
}

// "frame:12   pts:400000  pts_time:0.4", and on the next line the key that the filter was asked to print.
std::optional<Time> Decoder::next_time() {
  while (const auto line = ffmpeg_.next_message()) {
    if (line->find(" pts_time:") != std::string::npos) {
      // The count starts again when the frames change their size or their layout.
      if (frames_ > 0 && leading_number(after(*line, "frame:")) == 0) check_sizes();
      return Time(std::llround(leading_number(after(*line, " pts:"))));
    }
    if (line->ends_with("relume=1") || line->starts_with("[null @") || line->starts_with("[rawvideo @"))
      continue;
    if (complaint_.empty() || (frames_ > 0 && !complained_midway_))
      complaint_ = complaint_in(*line, clip_.path);
    complained_midway_ = frames_ > 0;
  }
  return std::nullopt;
}

void Decoder::check_sizes() {
  if (std::exchange(knows_sizes_, true)) return;
  Process ffprobe({"ffprobe", "-v", "quiet", "-of", "compact", "-show_entries", "frame=width,height",
                   "-select_streams", std::to_string(clip_.video_stream().index), url_of(clip_.path)});
  Size first, largest;
  while (const auto line = ffprobe.read_line()) {
    if (!line->starts_with("frame|")) continue;
    const Size size = checked_size(std::llround(leading_number(after(*line, "width="))),
                                   std::llround(leading_number(after(*line, "height="))));
    if (first.area() == 0) first = size;
    if (size.area() > largest.area()) largest = size;
    has_scaled_ |= size != first;
  }
  const Size size = clip_.format.size;
  if (largest == first || largest.area() <= size.area()) return;
  throw LargerFrames{size == Size{first.height, first.width} && size != first
                         ? Size{largest.height, largest.width}
                         : largest};
}

std::optional<VideoFrame> Decoder::read() {
  const std::optional<Time> time = next_time();
  VideoFrame frame{.planes = std::vector<std::byte>(clip_.format.frame_bytes()),
                   .number = first_number_ + frames_};
  if (!time || ffmpeg_.read(frame.planes) != frame.planes.size()) {
    is_at_end_ = true;
    return std::nullopt;
  }
  if (comes_packed(clip_.format.layout)) frame.planes = split_rgba(frame.planes);
  frame.time = std::max(*time, Time{});
  if (frames_++ > 0) longest_step_ = std::max(longest_step_, frame.time - last_time_);
  last_time_ = frame.time;
  return frame;
}

// ffmpeg skips what it cannot decode and counts that a success, and it complains of some clips that play
// well. So a loss takes both a complaint and a frame that is missing.
bool Decoder::lost_frames() const {
  if (complaint_.empty() && timeline_.complaint.empty()) return false;
  const Time step = timeline_.usual_step();
  const bool by_fields = clip_.format.fields != Fields::progressive;  // which may have a packet each
  const auto frames = static_cast<std::size_t>(first_number_ - 1 + frames_);
  if (is_at_end_ && (by_fields ? 2 * frames + 2 : frames) < timeline_.times.size()) return true;
  const bool has_gap =
      step > Time{} && longest_step_ > std::max(step, time_of(1 / clip_.format.rate.value())) * 7 / 4;
  return has_gap && (complained_midway_ || !timeline_.complaint.empty());
}

std::string Decoder::finish() {
  if (is_at_end_ && (ffmpeg_.wait() != 0 || frames_ == 0)) {
    fail(Fault::format, "cannot decode the video: {}", complaint_.empty() ? complaint_in("") : complaint_);
  }
  const std::string& complaint = complaint_.empty() ? timeline_.complaint : complaint_;
  if (lost_frames())
    fail(Fault::format, "the video is cut off or damaged, and frames are lost: {}", complaint);
  if (!complained_midway_ && !complaint.empty() && timeline_.before_first_key_frame > 0) {
    return fmt::format("it starts between key frames, so its first {} frames cannot be shown",
                       timeline_.before_first_key_frame);
  }
  return complaint.empty() ? "" : "ffmpeg warns: " + complaint;
}

Transparency transparency_of(const Clip& clip, const Timeline& timeline) {
  const VideoFormat& format = clip.format;
  Transparency found = Transparency::none;
  if (!format.layout.alpha) return found;
  const auto look_at = [&]<class Code>(const Code* end) {
    // Widening 8 or 10 bits may leave the lowest ones clear.
    const int opaque = 255 << (format.layout.bits - 8);
    for (const Code code : std::span(end - format.size.area(), end)) {
      if (code < opaque) found = std::max(found, code == 0 ? Transparency::on_or_off : Transparency::partial);
    }
  };
  Decoder decoder(clip, timeline);
  for (std::optional<VideoFrame> frame; found != Transparency::partial && (frame = decoder.read());) {
    const std::byte* end = frame->planes.data() + frame->planes.size();
    if (format.layout.bits > 8) {
      look_at(reinterpret_cast<const std::uint16_t*>(end));
    } else {
      look_at(reinterpret_cast<const std::uint8_t*>(end));
    }
  }
  return found;
}

}  // namespace relume::files
