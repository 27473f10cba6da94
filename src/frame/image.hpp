#pragma once

#include <cstddef>
#include <cstdint>

#include "base/size.hpp"
#include "frame/rgb.hpp"

// The caller's images. A format is a run-time value that all pixels share, so its branches never diverge.
namespace relume::frame {

// Numbered as in relume.h. Colour formats come first.
enum class Format {
  none,
  rgba8,
  bgra8,
  rgb10a2,
  bgr10a2,
  rgba16,
  r11g11b10f,
  r9g9b9e5,
  rgba16f,
  rgba32f,
  rg16f,
  rg32f,
  r16,
  r24x8,
  r16f,
  r32f,
};

RELUME_PORTABLE constexpr int bytes_of(Format format) {
  switch (format) {
    case Format::none: return 0;
    case Format::r16:
    case Format::r16f: return 2;
    case Format::rgba16:
    case Format::rgba16f:
    case Format::rg32f: return 8;
    case Format::rgba32f: return 16;
    default: return 4;
  }
}

// A pixel's bits, in as many words as it needs.
struct alignas(16) Texel {
  std::uint32_t x, y, z, w;
};

namespace codec {

template <int bits>
RELUME_PORTABLE float from_unorm(std::uint32_t word) {
  constexpr std::uint32_t top = (1U << bits) - 1;
  // The factor for 24 bits rounds up, which makes the top code exactly 1 there too.
  return static_cast<float>(word & top) * (1.0F / top);
}

template <int bits>
RELUME_PORTABLE std::uint32_t to_unorm(float value) {
  const float rounded = math::saturate(value) * static_cast<float>((1U << bits) - 1) + 0.5F;
  return static_cast<std::uint32_t>(rounded);
}

template <int bits>
RELUME_PORTABLE Rgba from_packed_unorm(std::uint32_t word, bool swapped) {
  const float low = from_unorm<bits>(word);
  const float high = from_unorm<bits>(word >> 2 * bits);
  return {{swapped ? high : low, from_unorm<bits>(word >> bits), swapped ? low : high},
          from_unorm<32 - 3 * bits>(word >> 3 * bits)};
}

template <int bits>
RELUME_PORTABLE std::uint32_t to_packed_unorm(Rgb p, bool swapped, std::uint32_t alpha_from) {
  return to_unorm<bits>(swapped ? p.b : p.r) | to_unorm<bits>(p.g) << bits |
         to_unorm<bits>(swapped ? p.r : p.b) << 2 * bits | (alpha_from & ~0U << 3 * bits);
}

// The 11- and 10-bit floats are halves without a sign and with a shorter fraction.
template <int bits>
RELUME_PORTABLE float from_short_float(std::uint32_t word) {
  return low_half((word & ((1U << bits) - 1)) << (15 - bits));
}

template <int bits>
RELUME_PORTABLE std::uint32_t to_short_float(float value) {
  constexpr int dropped = 15 - bits;
  const int half = math::to_half_toward_zero(math::at_least(value, 0.0F)).bits & 0x7FFF;
  return math::at_most((half + (1 << (dropped - 1))) >> dropped, 0x7BFF >> dropped);
}

RELUME_PORTABLE float two_to(int exponent) { return bits_as<float>((exponent + 127) << 23); }

RELUME_PORTABLE Rgb from_shared_exponent(std::uint32_t word) {
  const Rgb fractions{static_cast<float>(word & 511), static_cast<float>(word >> 9 & 511),
                      static_cast<float>(word >> 18 & 511)};
  return two_to(static_cast<int>(word >> 27) - 24) * fractions;
}

RELUME_PORTABLE float to_shared_exponent_range(float value) { return math::clamp(value, 0.0F, 65408.0F); }

RELUME_PORTABLE std::uint32_t to_shared_exponent(Rgb colour) {
  const Rgb p = each<to_shared_exponent_range>(colour);
  // Rounding the largest channel first lets a carry reach the exponent.
  const int exponent = math::at_least(((bits_as<int>(largest(p)) + (1 << 14)) >> 23) - 111, 0);
  const Rgb fractions = two_to(24 - exponent) * p + grey(0.5F);
  return static_cast<std::uint32_t>(fractions.r) | static_cast<std::uint32_t>(fractions.g) << 9 |
         static_cast<std::uint32_t>(fractions.b) << 18 | static_cast<std::uint32_t>(exponent) << 27;
}

RELUME_PORTABLE float to_half_range(float value) {
  return math::clamp(value, -float{largest_half}, float{largest_half});
}

}  // namespace codec

RELUME_PORTABLE Rgba decode_colour(Format format, Texel texel) {
  using namespace codec;
  switch (format) {
    case Format::rgba16f: return {Half4{texel.x, texel.y}.rgb(), high_half(texel.y)};
    case Format::rgba8:
    case Format::bgra8: return from_packed_unorm<8>(texel.x, format == Format::bgra8);
    case Format::rgb10a2:
    case Format::bgr10a2: return from_packed_unorm<10>(texel.x, format == Format::bgr10a2);
    case Format::rgba16:
      return {{from_unorm<16>(texel.x), from_unorm<16>(texel.x >> 16), from_unorm<16>(texel.y)},
              from_unorm<16>(texel.y >> 16)};
    case Format::r11g11b10f:
      return {{from_short_float<11>(texel.x), from_short_float<11>(texel.x >> 11),
               from_short_float<10>(texel.x >> 22)},
              1};
    case Format::r9g9b9e5: return {from_shared_exponent(texel.x), 1};
    default:
      return {{bits_as<float>(texel.x), bits_as<float>(texel.y), bits_as<float>(texel.z)},
              bits_as<float>(texel.w)};
  }
}

// `original` with new colour and the same alpha bits.
RELUME_PORTABLE Texel encode_colour(Format format, Rgb p, Texel original) {
  using namespace codec;
  switch (format) {
    case Format::rgba16f: {
      const Half4 halves = to_halves(each<to_half_range>(p));
      return {halves.rg, halves.ba | (original.y & 0xFFFF0000U)};
    }
    case Format::rgba8:
    case Format::bgra8: return {to_packed_unorm<8>(p, format == Format::bgra8, original.x)};
    case Format::rgb10a2:
    case Format::bgr10a2: return {to_packed_unorm<10>(p, format == Format::bgr10a2, original.x)};
    case Format::rgba16:
      return {to_unorm<16>(p.r) | to_unorm<16>(p.g) << 16, to_unorm<16>(p.b) | (original.y & 0xFFFF0000U)};
    case Format::r11g11b10f:
      return {to_short_float<11>(p.r) | to_short_float<11>(p.g) << 11 | to_short_float<10>(p.b) << 22};
    case Format::r9g9b9e5: return {to_shared_exponent(p)};
    default:
      return {bits_as<std::uint32_t>(p.r), bits_as<std::uint32_t>(p.g), bits_as<std::uint32_t>(p.b),
              original.w};
  }
}

// A view of pixels at a device address. Each pixel is aligned to its own size.
struct Image {
  std::byte* pixels = nullptr;  // null: there is no such image
  Format format = Format::none;
  int pixel_bytes = 0;
  std::uint32_t row_bytes = 0;
  Size size;

  RELUME_PORTABLE explicit operator bool() const { return pixels != nullptr; }

  template <class Value>
  [[nodiscard]] RELUME_PORTABLE Value& at(int x, int y) const {
    std::byte* row = pixels + std::size_t{row_bytes} * static_cast<std::uint32_t>(y);
    return *reinterpret_cast<Value*>(row + static_cast<std::uint32_t>(x * pixel_bytes));
  }

  // These three are for colour formats.
  [[nodiscard]] RELUME_PORTABLE Texel load(int x, int y) const {
    if (pixel_bytes == 4) return {at<std::uint32_t>(x, y)};
    if (pixel_bytes == 16) return at<Texel>(x, y);
    const Half4 words = at<Half4>(x, y);
    return {words.rg, words.ba};
  }
  RELUME_PORTABLE void store(int x, int y, Texel texel) const {
    if (pixel_bytes == 4) {
      at<std::uint32_t>(x, y) = texel.x;
    } else if (pixel_bytes == 16) {
      at<Texel>(x, y) = texel;
    } else {
      at<Half4>(x, y) = {texel.x, texel.y};
    }
  }
  [[nodiscard]] RELUME_PORTABLE Rgba colour(int x, int y) const { return decode_colour(format, load(x, y)); }

  // The first two channels of a float format.
  [[nodiscard]] RELUME_PORTABLE Point vector(int x, int y) const {
    if (format == Format::rg16f || format == Format::rgba16f) {
      const std::uint32_t word = at<std::uint32_t>(x, y);
      return {low_half(word), high_half(word)};
    }
    const Half4 words = at<Half4>(x, y);
    return {bits_as<float>(words.rg), bits_as<float>(words.ba)};
  }

  // A one-channel format is read in two steps, so that several loads can be in flight together.
  [[nodiscard]] RELUME_PORTABLE std::uint32_t scalar_bits(int x, int y) const {
    return pixel_bytes == 2 ? at<std::uint16_t>(x, y) : at<std::uint32_t>(x, y);
  }
  [[nodiscard]] RELUME_PORTABLE float decode_scalar(std::uint32_t bits) const {
    if (format == Format::r32f) return bits_as<float>(bits);
    if (format == Format::r16f) return low_half(bits);
    return format == Format::r16 ? codec::from_unorm<16>(bits) : codec::from_unorm<24>(bits);
  }
  [[nodiscard]] RELUME_PORTABLE float scalar(int x, int y) const { return decode_scalar(scalar_bits(x, y)); }
};

// An image of any size that lies over the picture, read at the nearest texel.
struct Guide {
  Image image;
  Point texels_per_pixel{};

  RELUME_PORTABLE explicit operator bool() const { return static_cast<bool>(image); }
  [[nodiscard]] RELUME_PORTABLE int column(int x) const {
    return math::at_most(static_cast<int>((x + 0.5F) * texels_per_pixel.x), image.size.width - 1);
  }
  [[nodiscard]] RELUME_PORTABLE int row(int y) const {
    return math::at_most(static_cast<int>((y + 0.5F) * texels_per_pixel.y), image.size.height - 1);
  }
};

// One of the pass's own maps, without padding.
template <class Value>
struct Map {
  Value* values = nullptr;  // null: there is no such map
  Size size;

  RELUME_PORTABLE explicit operator bool() const { return values != nullptr; }
  RELUME_PORTABLE Value& operator()(int x, int y) const { return values[y * size.width + x]; }
  [[nodiscard]] RELUME_PORTABLE int clamp_x(int x) const { return math::clamp(x, 0, size.width - 1); }
  [[nodiscard]] RELUME_PORTABLE int clamp_y(int y) const { return math::clamp(y, 0, size.height - 1); }
};

}  // namespace relume::frame
