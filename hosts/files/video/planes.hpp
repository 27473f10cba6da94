#pragma once

#include <chrono>

#include "files/picture.hpp"

// Video frames as a codec has them: planes of luma and chroma, or of green, blue and red, and then alpha.
namespace relume::files {

using Time = std::chrono::microseconds;

struct Ratio {
  std::int64_t numerator = 0;
  std::int64_t denominator = 1;

  [[nodiscard]] double value() const {
    return static_cast<double>(numerator) / static_cast<double>(denominator);
  }
  explicit operator bool() const { return numerator != 0; }
};

struct PixelLayout {
  enum class Model { yuv, rgb, grey };

  Model model = Model::yuv;
  int shift_x = 0;  // a chroma sample covers 2^shift pixels
  int shift_y = 0;
  int bits = 8;  // above 8, in little-endian words
  bool alpha = false;

  friend bool operator==(const PixelLayout&, const PixelLayout&) = default;
};

enum class Fields { progressive, top_first, bottom_first };

// In ffmpeg's words. One that the file lacks is empty.
struct ColourTags {
  std::string matrix;
  std::string primaries;
  std::string transfer;
  std::string range;
  std::string chroma_location;

  [[nodiscard]] ColourSpace space() const;
  void set_space(CodePoints codes);
};

struct VideoFormat {
  Size size;
  PixelLayout layout;
  ColourTags tags;
  Fields fields = Fields::progressive;
  Ratio rate;  // the usual one; frames have their own times
  Ratio pixel_aspect;

  [[nodiscard]] std::size_t frame_bytes() const;
  [[nodiscard]] bool is_full_range() const;

  // The tag's, or what players assume without one: "bt601", "bt709" and so on, as ffmpeg's scaler names them.
  // Fails for a matrix that is more than weights of red, green and blue.
  [[nodiscard]] std::string matrix() const;
};

struct VideoFrame {
  std::vector<std::byte> planes;
  Time time{};
  std::int64_t number = 0;  // from 1
};

Picture picture_of(const VideoFrame& frame, const VideoFormat& format);

// Adds what differs between two pictures. A sample that the pass left alone so stays as it was, even one that
// RGB cannot hold.
void add_change(const Picture& before, const Picture& after, VideoFrame& frame, const VideoFormat& format);

std::vector<std::byte> planes_of(const Picture& picture, const VideoFormat& format);

}  // namespace relume::files
