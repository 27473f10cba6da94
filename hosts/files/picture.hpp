#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/size.hpp"

namespace relume::files {

class ExrFile;

// Integer samples are display-coded, with straight alpha. Floats are linear, with premultiplied alpha.
enum class Samples { u8, u16, f32 };

constexpr std::size_t bytes_per_pixel(Samples samples) { return std::size_t{4} << static_cast<int>(samples); }

// What a file says of its own colours. relume does not interpret it, and copies it to the result.
struct ColourTags {
  struct PngChunk {
    std::string name;
    std::vector<unsigned char> data;
  };
  std::vector<unsigned char> icc_profile;
  std::vector<PngChunk> png_chunks;
};

// RGBA pixels, top row first, rows unpadded.
class Picture {
 public:
  Picture() = default;
  // The pixels start undefined, so a header that lies about its size costs address space but no memory.
  Picture(Size size, Samples samples);

  [[nodiscard]] Size size() const { return size_; }
  [[nodiscard]] Samples samples() const { return samples_; }
  [[nodiscard]] std::size_t pitch() const { return size_.width * bytes_per_pixel(samples_); }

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

  // Undefined pixels with this picture's alpha flag and tags.
  [[nodiscard]] Picture blank(Size size, Samples samples) const;

  bool has_alpha = false;  // without it, every alpha sample is opaque
  ColourTags tags;
  std::shared_ptr<const ExrFile> origin;  // its other channels and metadata go into an OpenEXR result

 private:
  Size size_;
  Samples samples_ = Samples::u8;
  std::unique_ptr<std::byte[]> pixels_;
};

// Motion (two floats a pixel) or depth (one).
struct Guide {
  Size size;
  std::vector<float> values;
};

// Fails unless a picture of this size is within relume's limits.
Size checked_size(std::int64_t width, std::int64_t height);

// One row as floats: integer codes become 0 to 1, and nothing else changes.
void load_row(const Picture& picture, int y, std::span<float> rgba);
void store_row(std::span<const float> rgba, Picture& picture, int y);

// Between linear and display-coded samples this applies the sRGB curve, and clips what is brighter than 1.
Picture converted(const Picture& picture, Samples samples);

// Two pictures of one size and kind, next to each other.
Picture side_by_side(const Picture& left, const Picture& right);

}  // namespace relume::files
