#include "files/picture.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/error.hpp"

namespace relume::files {
namespace {

float saturate(float value) { return value > 0 ? std::min(value, 1.0F) : 0; }  // NaN gives 0

void encode_for_display(std::span<float, 4> pixel) {
  for (float& value : pixel.first<3>()) {
    const float light = saturate(pixel[3] > 0 ? value / pixel[3] : value);
    value = light <= 0.0031308F ? 12.92F * light : 1.055F * std::pow(light, 1 / 2.4F) - 0.055F;
  }
}

void decode_to_linear(std::span<float, 4> pixel) {
  for (float& value : pixel.first<3>()) {
    value = pixel[3] * (value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F));
  }
}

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

}  // namespace

Picture::Picture(Size size, Samples samples)
    : size_(size),
      samples_(samples),
      pixels_(std::make_unique_for_overwrite<std::byte[]>(size.area() * bytes_per_pixel(samples))) {}

Picture Picture::blank(Size size, Samples samples) const {
  Picture result(size, samples);
  result.has_alpha = has_alpha;
  result.tags = tags;
  if (size == size_ && samples == samples_) result.origin = origin;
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

Picture converted(const Picture& picture, Samples samples) {
  const bool from_linear = picture.samples() == Samples::f32;
  const bool to_linear = samples == Samples::f32;
  Picture result = picture.blank(picture.size(), samples);
  std::vector<float> row(4 * static_cast<std::size_t>(picture.size().width));
  for (int y = 0; y < picture.size().height; ++y) {
    load_row(picture, y, row);
    for (std::size_t at = 0; from_linear != to_linear && at < row.size(); at += 4) {
      (to_linear ? decode_to_linear : encode_for_display)(std::span<float, 4>(&row[at], 4));
    }
    store_row(row, result, y);
  }
  return result;
}

Picture side_by_side(const Picture& left, const Picture& right) {
  Picture both = left.blank({2 * left.size().width, left.size().height}, left.samples());
  for (int y = 0; y < left.size().height; ++y) {
    std::copy_n(right.row(y), right.pitch(), std::copy_n(left.row(y), left.pitch(), both.row(y)));
  }
  return both;
}

}  // namespace relume::files
