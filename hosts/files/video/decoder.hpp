#pragma once

#include "files/process.hpp"
#include "files/video/timeline.hpp"

namespace relume::files {

// A clip as the Decoder gives it: in a planar layout, and with the size of its first frame, cropped and
// upright.
Clip open_clip(const std::filesystem::path& path);

enum class Transparency { none, on_or_off, partial };

// The size is that of the first frame, so a clip that grows must be started again with this one.
struct LargerFrames {
  Size size;
};

class Decoder {
 public:
  // It may leave out frames before number `first`.
  Decoder(const Clip& clip, const Timeline& timeline, std::int64_t first = 1);

  // Nothing after the last frame. Throws LargerFrames.
  std::optional<VideoFrame> read();

  // Fails if frames were lost. Otherwise gives a warning, or nothing.
  std::string finish();

  [[nodiscard]] bool has_scaled() const { return has_scaled_; }

 private:
  std::optional<Time> next_time();
  void check_sizes();
  [[nodiscard]] bool lost_frames() const;

  const Clip& clip_;
  const Timeline& timeline_;
  Time seek_;
  Process ffmpeg_;
  std::int64_t first_number_ = 1;
  std::int64_t frames_ = 0;
  Time last_time_{};
  Time longest_step_{};
  std::string complaint_;
  bool complained_midway_ = false;
  bool is_at_end_ = false;
  bool knows_sizes_ = false;
  bool has_scaled_ = false;
};

// Decodes as much of a clip as it takes to tell.
Transparency transparency_of(const Clip& clip, const Timeline& timeline);

}  // namespace relume::files
