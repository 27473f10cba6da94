#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "base/size.hpp"
#include "files/colour_space.hpp"

namespace relume::files {

class ExrLayerSource;

// Integer samples are coded, with straight alpha. Floats are linear light, with premultiplied alpha.
enum class Samples { u8, u16, f32 };

constexpr std::size_t bytes_per_pixel(Samples samples) { return std::size_t{4} << static_cast<int>(samples); }

// A rectangle, counted from the top left corner of the frame.
struct Window {
  int left = 0;
  int top = 0;
  Size size;

  friend bool operator==(Window, Window) = default;
};

// Where pixels lie that are not just the whole frame: a crop around the subject, or overscan.
struct Placement {
  Size frame;
  int left = 0;
  int top = 0;
};

inline constexpr std::string_view job_mark_start = "relume:";

// What a file says beside its pixels. Blocks are bytes as stored, and empty if absent.
struct Metadata {
  struct Text {
    std::string key;
    std::string value;
    bool latin1 = false;  // else UTF-8, or whatever the file had
  };

  std::string exif;  // from its byte-order mark on
  std::string xmp;
  std::string photoshop;  // image resources, which hold IPTC captions
  std::vector<Text> texts;
  std::optional<std::array<double, 2>> pixels_per_inch;
  std::vector<PngChunk> png_chunks;  // others that may be copied to a changed picture
  std::string dpx_header;
  std::vector<std::string> unread;  // what else the file has, in words
  std::string job_mark;             // see resume.hpp
};

// Everything about a picture but its pixels.
struct Description {
  bool has_alpha = false;  // without it, every alpha sample is opaque
  int bits = 0;            // that the file gave a sample, where 16-bit samples were widened from fewer
  ColourSpace colour;
  Metadata metadata;
  std::optional<Placement> placement;
  std::shared_ptr<const ExrLayerSource>
      origin;  // its other channels and attributes go into an OpenEXR result
};

// RGBA pixels, top row first, rows unpadded: what every reader gives and every writer takes.
class Picture : public Description {
 public:
  Picture() = default;
  // The pixels start undefined, so a header that lies about its size costs address space but no memory.
  Picture(Size size, Samples samples);

  [[nodiscard]] Size size() const { return size_; }
  [[nodiscard]] Samples samples() const { return samples_; }
  [[nodiscard]] std::size_t pitch() const { return size_.width * bytes_per_pixel(samples_); }
  [[nodiscard]] Window window() const {
    return placement ? Window{placement->left, placement->top, size_} : Window{0, 0, size_};
  }
  [[nodiscard]] Window frame() const { return {0, 0, placement ? placement->frame : size_}; }

  template <class Sample = std::byte>
  [[nodiscard]] std::span<Sample> pixels() {
    return {reinterpret_cast<Sample*>(pixels_.get()), pitch() * size_.height / sizeof(Sample)};
  }
  template <class Sample = std::byte>
  [[nodiscard]] std::span<const Sample> pixels() const {
    return {reinterpret_cast<const Sample*>(pixels_.get()), pitch() * size_.height / sizeof(Sample)};
  }
  [[nodiscard]] std::byte* row(int y) { return pixels_.get() + y * pitch(); }
  [[nodiscard]] const std::byte* row(int y) const { return pixels_.get() + y * pitch(); }

  // Undefined pixels with this picture's description.
  [[nodiscard]] Picture blank(Size size, Samples samples) const;
  [[nodiscard]] Picture copy() const;  // without the other layers

  std::vector<Picture> other_layers;  // further view layers, and the other eye

 private:
  Size size_;
  Samples samples_ = Samples::u8;
  std::unique_ptr<std::byte[]> pixels_;
};

// Depth (one float a pixel), motion (two) or normals (three). Its frame lies over the picture's, whatever
// their sizes.
struct Guide {
  Size size;
  std::vector<float> values;
  std::optional<Placement> placement;
};

// Fails unless a picture of this size is within relume's limits.
Size checked_size(std::int64_t width, std::int64_t height);

// One row as floats: integer codes become 0 to 1, and nothing else changes.
void load_row(const Picture& picture, int y, std::span<float> rgba);
void store_row(std::span<const float> rgba, Picture& picture, int y);

// Calls `change(std::span<float> rgba)` on each row of `from`, and stores the row in `to`, which may be
// `from`.
template <class Change>
void change_rows(const Picture& from, Picture& to, const Change& change) {
  std::vector<float> row(4 * static_cast<std::size_t>(from.size().width));
  for (int y = 0; y < from.size().height; ++y) {
    load_row(from, y, row);
    change(std::span(row));
    store_row(row, to, y);
  }
}

// Whether the picture has alpha that is anywhere less than opaque.
bool has_transparency(const Picture& picture);

void make_opaque(Picture& picture);

// Two pictures of one size and kind, next to each other.
Picture side_by_side(const Picture& left, const Picture& right);

}  // namespace relume::files
