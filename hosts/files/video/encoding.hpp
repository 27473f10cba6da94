#pragma once

#include "base/files.hpp"
#include "files/video/decoder.hpp"
#include "files/video/encoders.hpp"

namespace relume::files {

// What is to be written. Frames that come from no file have an empty timeline.
struct Footage {
  Clip clip;
  Timeline timeline;
  Transparency transparency = Transparency::none;
};

// How a footage's frames get into a file. It is the best that a trial with two frames has shown to work.
class Encoding {
 public:
  // Fails if the file would lose transparency, frames, or the range of HDR.
  Encoding(const Footage& footage, const std::filesystem::path& path, const EnhanceOptions& options);

  // ffmpeg's words for the pipe as its first input, and for the frames as output stream `index`.
  [[nodiscard]] Words input(Time first) const;
  [[nodiscard]] Words output(int index) const;
  [[nodiscard]] Words last_duration(int index, Time last) const;

  [[nodiscard]] Ratio tick() const { return tick_; }
  [[nodiscard]] bool moves_times() const;
  [[nodiscard]] std::string warning() const;  // about options that have no effect
  [[nodiscard]] const std::filesystem::path& sample() const { return sample_.temporary(); }

 private:
  [[nodiscard]] std::vector<Ratio> ticks() const;
  [[nodiscard]] std::string filters() const;
  void choose_tags();
  std::string try_out();

  const Footage& footage_;
  const EnhanceOptions& options_;
  std::filesystem::path path_;
  AtomicFile sample_;
  Encoder encoder_;
  std::string pixel_format_;
  VideoFormat stored_;
  Ratio tick_;
};

}  // namespace relume::files
