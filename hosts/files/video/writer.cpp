#include "files/video/writer.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "files/console.hpp"
#include "files/ffmpeg.hpp"
#include "files/video/matroska.hpp"

namespace relume::files {
namespace {

std::string microseconds(Time time) { return fmt::format("{}us", time.count()); }

}  // namespace

VideoWriter::VideoWriter(const Footage& footage, const std::filesystem::path& path,
                         const EnhanceOptions& options, std::string job_mark, Trim trim)
    : footage_(footage),
      path_(path),
      job_mark_(std::move(job_mark)),
      trim_(trim),
      encoding_(footage, path, options),
      others_(footage.clip, path, encoding_.sample(), trim.at_start),
      file_(path) {
  if (const std::string warning = encoding_.warning(); !warning.empty())
    say(fmt::format("{}: {}", printable_path(path), warning));
}

// Counted from the first frame: a clip that starts half a tick late would otherwise round both ways.
Time VideoWriter::on_a_tick(Time time) {
  const double tick = encoding_.tick().value(), ticks = seconds(time - origin_) / tick;
  if (last_tick_ < 0) lag_ = ticks - std::round(ticks);
  last_tick_ = std::max<std::int64_t>(last_tick_ + 1, std::llround(ticks - lag_));
  return time_of(static_cast<double>(last_tick_) * tick);
}

void VideoWriter::start(Time first) {
  const Clip& clip = footage_.clip;
  const int index = others_.video_index;
  Words command = encoding_.input(first);
  const Words length = trim_.length ? Words{"-t", microseconds(*trim_.length + first)} : Words{};
  if (trim_.at_start && !clip.path.empty()) command += {"-ss", microseconds(origin_)};
  if (!clip.path.empty()) command += {"-i", url_of(clip.path)};
  command += encoding_.output(index) + others_.words + length;
  if (trim_.at_start) command += {"-copypriorss", "0"};
  if (!trim_.length && !footage_.timeline.times.empty()) {
    command += encoding_.last_duration(index, footage_.timeline.times.back() - origin_);
  }
  if (!job_mark_.empty()) command += {fmt::format("-metadata:s:{}", index), "encoder=" + job_mark_};
  command += {"-y", url_of(file_.temporary())};
  // As in the decoder, a transport stream's times count from the first of the streams in use.
  if (clip.container.starts_with("mpeg")) {
    command += length +
               Words{"-map", fmt::format("1:{}", clip.video_stream().index), "-c", "copy", "-f", "null", "-"};
  }
  ffmpeg_.emplace(command);
  const std::string header = matroska_header(clip.format, clip.mastering);
  send(std::as_bytes(std::span(header)));
}

void VideoWriter::write(VideoFrame frame) {
  if (!ffmpeg_ && trim_.at_start) origin_ = frame.time;
  frame.time = on_a_tick(frame.time);
  if (!ffmpeg_) start(frame.time);
  const std::string header = matroska_frame_header(frame);
  send(std::as_bytes(std::span(header)));
  send(frame.planes);
}

void VideoWriter::send(Bytes bytes) {
  if (!ffmpeg_->write(bytes)) fail_to_write();
}

// Some versions of ffmpeg exit with 0 after a write has failed.
void VideoWriter::commit(const Words& more) {
  if (!ffmpeg_) fail(Fault::format, "there is no frame to write");
  const int status = ffmpeg_->wait();
  const std::string messages = ffmpeg_->errors();
  const bool has_failed = std::ranges::any_of(
      std::array{"Error writing", "Error closing", "Error muxing", "av_interleaved_write_frame"},
      [&](const char* mark) { return messages.find(mark) != std::string::npos; });
  if (status != 0 || has_failed) fail_to_write();

  Words lost = others_.left_out + differences(footage_.clip, probe_clip(file_.temporary())) + more;
  if (encoding_.moves_times()) lost.emplace_back("the frames' own times");
  file_.commit();
  if (!lost.empty()) say(fmt::format("{}: leaves out {}", printable_path(path_), fmt::join(lost, ", ")));
}

void VideoWriter::fail_to_write() {
  ffmpeg_->wait();
  fail(Fault::file, "cannot write {}: ffmpeg: {}", printable_path(path_),
       complaint_in(ffmpeg_->errors(), file_.temporary()));
}

}  // namespace relume::files
