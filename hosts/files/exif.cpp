#include "files/exif.hpp"

#include <algorithm>

namespace relume::files {
namespace {

// EXIF is a TIFF file: a byte-order mark, the offset of a directory, and there a count and 12-byte entries.
std::size_t orientation_in(std::span<const unsigned char> exif) {
  constexpr std::size_t orientation_tag = 0x0112;
  const bool big_endian = !exif.empty() && exif[0] == 'M';
  const auto number = [&](std::size_t at, std::size_t bytes) {
    std::size_t value = 0;
    for (std::size_t i = 0; i < bytes && at + bytes <= exif.size(); ++i) {
      value = value << 8 | exif[at + (big_endian ? i : bytes - 1 - i)];
    }
    return value;
  };
  const std::size_t directory = number(4, 4);
  for (std::size_t index = 0; index < number(directory, 2); ++index) {
    const std::size_t entry = directory + 2 + 12 * index;
    if (number(entry, 2) == orientation_tag) return number(entry + 8, 2);
  }
  return 1;
}

}  // namespace

Picture upright(Picture picture, std::span<const unsigned char> exif) {
  const std::size_t orientation = orientation_in(exif);
  if (orientation < 2 || orientation > 8) return picture;
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;

  const auto [width, height] = picture.size();
  const std::size_t step = bytes_per_pixel(picture.samples());
  Picture result = picture.blank(transposed ? Size{height, width} : picture.size(), picture.samples());
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const int across = from_right ? width - 1 - x : x;
      const int down = from_bottom ? height - 1 - y : y;
      std::copy_n(picture.row(y) + x * step, step,
                  transposed ? result.row(across) + down * step : result.row(down) + across * step);
    }
  }
  return result;
}

}  // namespace relume::files
