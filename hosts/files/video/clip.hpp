#pragma once

#include <filesystem>
#include <map>

#include "files/video/planes.hpp"

// What ffprobe says of a file.
namespace relume::files {

using Tags = std::map<std::string, std::string>;

// The value of a tag in any case, or nothing.
std::string tag_in(const Tags& tags, std::string_view key);

struct ClipStream {
  int index = 0;
  std::string kind;  // video, audio, subtitle, data or attachment
  std::string codec;
  std::string codec_tag;
  int channels = 0;
  Tags tags;
  std::vector<std::string> dispositions;
  Ratio time_base;

  // As the header declares them, in ticks; 0 if it does not.
  std::int64_t frames = 0;
  std::int64_t duration = 0;

  [[nodiscard]] bool is_cover() const;
};

// The display that an HDR clip was graded on, and its brightest pixel and frame, in nits.
struct Mastering {
  std::optional<Primaries> primaries;
  double most_light = 0;
  double least_light = 0;
  int brightest_pixel = 0;
  int brightest_frame = 0;
};

struct Clip {
  std::filesystem::path path;  // empty if the frames come from elsewhere
  std::string container;
  Tags tags;
  Time start{};
  Time duration{};
  std::size_t chapters = 0;
  std::vector<ClipStream> streams{ClipStream{.kind = "video"}};
  std::size_t video = 0;  // the stream to enhance: the first that is no cover picture

  VideoFormat format;
  std::string pixel_format;
  Mastering mastering;
  std::vector<std::string> extras;  // in the frames, which no encoder will be given

  [[nodiscard]] const ClipStream& video_stream() const { return streams[video]; }
  // Whether ffmpeg can go to a time in it exactly.
  [[nodiscard]] bool has_index() const {
    return container.starts_with("mov") || container.starts_with("matroska");
  }
};

// The size is as stored: not yet cropped or turned. Fails if the file has no video.
Clip probe_clip(const std::filesystem::path& path);

// What a playlist names. Nothing for any other file.
std::vector<std::filesystem::path> files_named_by(const std::filesystem::path& path);

// For the clips in a folder, and for results. A named input may have any name.
bool has_video_name(const std::filesystem::path& path);

// "30000/1001" or "16:9"; zero for anything else.
Ratio ratio_from(std::string_view text);

// The number that `text` starts with, or 0.
double leading_number(std::string_view text);

}  // namespace relume::files
