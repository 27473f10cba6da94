#include "files/picture.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/error.hpp"

namespace relume::files {
namespace {

float saturate(float value) { return value > 0 ? std::min(value, 1.0F) : 0; }  // NaN gives 0

template <class Code>
void load_codes(const std::byte* row, std::span<float> rgba) {
  const auto* codes = reinterpret_cast<const Code*>(row);
  for (float& value : rgba) value = static_cast<float>(*codes++) / std::numeric_limits<Code>::max();
}

template <class Code>
void store_codes(std::span<const float> rgba, std::byte* row) {
  auto* codes = reinterpret_cast<Code*>(row);
  for (const float value : rgba) {
    *codes++ = static_cast<Code>(std::lround(saturate(value) * std::numeric_limits<Code>::max()));
  }
}

template <class Sample>
bool has_alpha_below(const Picture& picture, Sample opaque) {
  const auto samples = picture.pixels<Sample>();
  for (std::size_t at = 3; at < samples.size(); at += 4) {
    if (samples[at] < opaque) return true;
  }
  return false;
}

}  // namespace

Picture::Picture(Size size, Samples samples)
    : size_(size),
      samples_(samples),
      pixels_(std::make_unique_for_overwrite<std::byte[]>(size.area() * bytes_per_pixel(samples))) {}

Picture Picture::blank(Size size, Samples samples) const {
  Picture result(size, samples);
  static_cast<Description&>(result) = *this;
  return result;
}

Picture Picture::copy() const {
  Picture result = blank(size_, samples_);
  std::ranges::copy(pixels(), result.row(0));
  return result;
}

Size checked_size(std::int64_t width, std::int64_t height) {
  if (width < 1 || height < 1) fail(Fault::format, "a picture of {}x{} has no pixels", width, height);
  if (std::max(width, height) > largest_side || static_cast<std::size_t>(width * height) > largest_area) {
    fail(Fault::unsupported, "{}x{} is past the limit of {} pixels a side and {} in all", width, height,
         largest_side, largest_area);
  }
  return {static_cast<int>(width), static_cast<int>(height)};
}

void load_row(const Picture& picture, int y, std::span<float> rgba) {
  switch (picture.samples()) {
    case Samples::u8: load_codes<std::uint8_t>(picture.row(y), rgba); break;
    case Samples::u16: load_codes<std::uint16_t>(picture.row(y), rgba); break;
    case Samples::f32: std::memcpy(rgba.data(), picture.row(y), rgba.size_bytes()); break;
  }
}

void store_row(std::span<const float> rgba, Picture& picture, int y) {
  switch (picture.samples()) {
    case Samples::u8: store_codes<std::uint8_t>(rgba, picture.row(y)); break;
    case Samples::u16: store_codes<std::uint16_t>(rgba, picture.row(y)); break;
    case Samples::f32: std::memcpy(picture.row(y), rgba.data(), rgba.size_bytes()); break;
  }
}

bool has_transparency(const Picture& picture) {
  if (!picture.has_alpha) return false;
  switch (picture.samples()) {
    case Samples::u8: return has_alpha_below<std::uint8_t>(picture, 0xFF);
    case Samples::u16: return has_alpha_below<std::uint16_t>(picture, 0xFFFF);
    default: return has_alpha_below<float>(picture, 1);
  }
}

void make_opaque(Picture& picture) {
  picture.has_alpha = false;
  const std::size_t step = bytes_per_pixel(picture.samples());
  const std::uint32_t opaque = picture.samples() == Samples::f32 ? std::bit_cast<std::uint32_t>(1.0F) : ~0U;
  const auto bytes = picture.pixels();
  for (std::size_t at = step / 4 * 3; at < bytes.size(); at += step)
    std::memcpy(&bytes[at], &opaque, step / 4);
}

Picture side_by_side(const Picture& left, const Picture& right) {
  Picture both = left.blank({2 * left.size().width, left.size().height}, left.samples());
  both.placement.reset();
  both.origin.reset();
  for (int y = 0; y < left.size().height; ++y) {
    std::copy_n(right.row(y), right.pitch(), std::copy_n(left.row(y), left.pitch(), both.row(y)));
  }
  return both;
}

}  // namespace relume::files
