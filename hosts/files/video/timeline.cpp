#include "files/video/timeline.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "files/ffmpeg.hpp"

namespace relume::files {
namespace {

struct Packet {
  std::size_t stream;
  std::optional<Time> time;
  Time duration;
  bool is_key;
  bool is_hidden;  // by an edit list
};

// From "packet|stream_index=0|pts_time=0.04|dts_time=N/A|duration_time=0.04|flags=K_".
Packet packet_in(std::string_view line) {
  const auto field = [&](std::string_view key) {
    line.remove_prefix(std::min(line.find(key), line.size()));
    const std::string_view rest = line.substr(std::min(key.size(), line.size()));
    return rest.substr(0, rest.find('|'));
  };
  const auto stream = static_cast<std::size_t>(leading_number(field("stream_index=")));
  const std::string_view shown = field("pts_time="), decoded = field("dts_time=");
  const std::string_view time = shown != "N/A" ? shown : decoded;
  const Time duration = time_of(leading_number(field("duration_time=")));
  const std::string_view flags = field("flags=");
  return {stream, time != "N/A" ? std::optional(time_of(leading_number(time))) : std::nullopt, duration,
          flags.starts_with('K'), flags.find('D') != flags.npos};
}

// What arrived.
struct Extent {
  std::int64_t packets = 0;
  Time video_start = Time::max();
  Time video_end{};
  Time end{};  // of any stream
};

// Other containers declare nothing: ffprobe guesses their length from what is there.
Time missing_time(const Clip& clip, const Extent& extent) {
  const ClipStream& video = clip.video_stream();
  const auto ticks = [&](std::int64_t count) {
    return time_of(static_cast<double>(count) * video.time_base.value());
  };
  if (video.frames > 0 && extent.packets >= video.frames) return {};
  // AVI counts the ticks that repeat a frame too, and an edit list hides frames: so times decide.
  if (clip.container == "avi") return ticks(video.frames) - extent.video_end;
  if (clip.container.starts_with("mov"))
    return ticks(video.duration) - (extent.video_end - extent.video_start);
  const bool declares =
      clip.has_index() || clip.container == "flv" || clip.container == "asf" || clip.container == "mxf";
  return declares ? clip.duration - extent.end : Time{};
}

void check_whole(const Clip& clip, const Extent& extent, const std::string& complaint) {
  const std::int64_t declared = clip.video_stream().frames;
  const Time missing = missing_time(clip, extent), step = time_of(1 / clip.format.rate.value());
  const bool counts_less = extent.packets < declared;
  // A length alone is a rough thing: a last frame or subtitle may last longer than its packet says.
  const Time slack =
      counts_less || !complaint.empty() ? step / 2 : std::max<Time>(3 * step, std::chrono::seconds(1));
  if (missing <= slack && !(counts_less && !complaint.empty())) return;
  fail(Fault::format, "the video is cut off or damaged: {}{}{}",
       counts_less ? fmt::format("it has {} of {} frames", extent.packets, declared)
                   : fmt::format("its last {:.2f} s are missing", seconds(missing)),
       complaint.empty() ? "" : "; ffprobe: ", complaint);
}

std::vector<Time> steps_between(const std::vector<Time>& times) {
  std::vector<Time> steps;
  for (std::size_t at = 1; at < times.size(); ++at) steps.push_back(times[at] - times[at - 1]);
  std::ranges::sort(steps);
  return steps;
}

}  // namespace

bool Timeline::lies_on(Ratio rate, Ratio tick) const {
  const double precision = std::min(tick.value(), 0.001) / 2 + 2e-6;
  return (times.size() < 2 || seconds(shortest_step()) * rate.value() > 0.5) &&
         std::ranges::all_of(times, [&](Time time) {
           return std::abs(std::remainder(seconds(time), 1 / rate.value())) <= precision;
         });
}

Time Timeline::usual_step() const {
  const std::vector<Time> steps = steps_between(times);
  if (steps.empty()) return {};
  const Time middle = steps[steps.size() / 2];
  const auto alike =
      std::ranges::count_if(steps, [&](Time step) { return std::chrono::abs(step - middle) <= middle / 8; });
  return alike + 1 >= 0.9 * static_cast<double>(steps.size()) ? middle : Time{};
}

Time Timeline::shortest_step() const { return times.size() > 1 ? steps_between(times)[0] : Time::max(); }

Timeline scan_timeline(const Clip& clip) {
  Process ffprobe({"ffprobe", "-v", "error", "-of", "compact", url_of(clip.path), "-show_entries",
                   "packet=stream_index,pts_time,dts_time,duration_time,flags"});
  const Time step = time_of(1 / clip.format.rate.value());
  Timeline timeline;
  Extent extent;
  std::optional<Time> first_key;
  while (const auto line = ffprobe.read_line()) {
    if (!line->starts_with("packet|")) continue;
    const Packet packet = packet_in(*line);
    const bool is_video = packet.stream == clip.video;
    const Time time = packet.time.value_or(extent.video_end);
    const Time end = time + (is_video && packet.duration == Time{} ? step : packet.duration);
    extent.end = std::max(extent.end, end);
    if (!is_video) continue;
    ++extent.packets;
    extent.video_start = std::min(extent.video_start, time);
    if (end >= extent.video_end) timeline.last_duration = end - time;
    extent.video_end = std::max(extent.video_end, end);
    if (!first_key && packet.is_key) first_key = time;
    if (packet.is_hidden) continue;
    if (first_key && time >= *first_key) {
      timeline.times.push_back(time - clip.start);
    } else {
      ++timeline.before_first_key_frame;
    }
  }
  ffprobe.wait();
  // ffprobe also decodes a little, and those complaints begin with the codec's name.
  const std::string messages = ffprobe.errors();
  if (const std::size_t at = messages.find('[' + clip.container + " @"); at != std::string::npos) {
    timeline.complaint = complaint_in(messages.substr(at));
  }
  if (extent.packets == 0) fail(Fault::format, "the video has no frames");
  check_whole(clip, extent, timeline.complaint);
  std::ranges::sort(timeline.times);
  return timeline;
}

}  // namespace relume::files
