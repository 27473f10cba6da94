#pragma once

#include <filesystem>
#include <optional>

#include "files/options.hpp"
#include "files/process.hpp"

// Video through the user's ffprobe and ffmpeg, version 5.1 or later.
namespace relume::files {

struct Ratio {
  std::int64_t numerator = 0;
  std::int64_t denominator = 1;

  [[nodiscard]] double value() const {
    return static_cast<double>(numerator) / static_cast<double>(denominator);
  }
};

// A file's first video stream, as it is meant to be seen: turned upright.
struct Clip {
  explicit Clip(const std::filesystem::path& file);

  std::filesystem::path path;
  Size size;
  Samples samples = Samples::u8;
  Ratio rate;
  Ratio pixel_aspect;
  std::size_t frames = 0;  // may be an estimate; 0 if unknown

  // In ffmpeg's words. A tag that the file lacks is empty.
  std::string pixel_format;
  std::string matrix;
  std::string primaries;
  std::string transfer;
  std::string range;
};

struct TimedPicture {
  Picture picture;
  std::int64_t tick;  // when it is shown, in frames at the clip's rate: a variable rate skips some ticks
};

class VideoReader {
 public:
  explicit VideoReader(const Clip& clip);

  // Nothing after the last frame. Fails there if the clip was not whole.
  std::optional<TimedPicture> read();

 private:
  void check_ending();

  const Clip& clip_;
  Process ffmpeg_;
  std::size_t frames_ = 0;
  std::int64_t last_tick_ = -1;
  double lag_ = 0;  // of the first frame behind its tick
};

// Writes new pictures together with the clip's sound, subtitles and tags.
class VideoWriter {
 public:
  VideoWriter(const Clip& clip, const std::filesystem::path& path, const EnhanceOptions& options);
  VideoWriter(const VideoWriter&) = delete;
  VideoWriter& operator=(const VideoWriter&) = delete;
  ~VideoWriter();

  void write(const TimedPicture& frame);
  void commit();  // until then the file has a temporary name

 private:
  [[nodiscard]] std::vector<std::string> command(std::int64_t first_tick) const;
  void send(std::span<const std::byte> bytes);
  [[noreturn]] void fail_to_write();

  const Clip& clip_;
  const EnhanceOptions& options_;
  std::filesystem::path path_;
  std::filesystem::path temporary_;
  std::optional<Process> ffmpeg_;
};

}  // namespace relume::files
