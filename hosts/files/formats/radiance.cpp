#include <algorithm>
#include <cmath>
#include <sstream>

#include "files/formats/codecs.hpp"
#include "files/formats/exif.hpp"

// Lines of text, an empty line, the size, and then rows of three fractions with a shared exponent.
namespace relume::files {
namespace {

class Rows {
 public:
  explicit Rows(std::string_view bytes) : rest_(bytes) {}

  void read(std::span<std::uint8_t> rgbe) {
    const std::size_t width = rgbe.size() / 4;
    const std::string packed_start{2, 2, static_cast<char>(width >> 8), static_cast<char>(width)};
    if (width < 8 || !rest_.starts_with(packed_start)) {
      for (std::uint8_t& value : rgbe) value = next();
      return;
    }
    rest_.remove_prefix(packed_start.size());
    for (std::size_t lane = 0; lane < 4; ++lane) {
      for (std::size_t x = 0; x < width;) {
        const std::uint8_t code = next();
        const bool repeats = code > 128;
        const std::size_t end = x + (repeats ? code - 128 : code);
        if (end == x || end > width) fail(Fault::format, "bad Radiance file: a run does not fit its row");
        for (const std::uint8_t repeated = repeats ? next() : 0; x < end; ++x)
          rgbe[4 * x + lane] = repeats ? repeated : next();
      }
    }
  }

 private:
  std::uint8_t next() {
    if (rest_.empty()) fail_as_cut_off();
    const char value = rest_.front();
    rest_.remove_prefix(1);
    return value;
  }

  std::string_view rest_;
};

ColourSpace colour_space_in(std::string_view header) {
  ColourSpace space{.transfer = Transfer::linear};
  if (header.find("\nFORMAT=32-bit_rle_xyze") != std::string_view::npos) {
    fail(Fault::unsupported, "a Radiance file of XYZ, not RGB");
  }
  constexpr std::string_view key = "\nPRIMARIES=";
  if (const std::size_t at = header.find(key); at != std::string_view::npos) {
    std::istringstream numbers{std::string(header.substr(at + key.size()))};
    Primaries primaries{};
    for (float& value : primaries) numbers >> value;
    if (numbers && primaries[7] > 0) space.primaries = primaries;  // some programs write zeros
  }
  return space;
}

}  // namespace

Picture decode_radiance(const StoredPicture& file) {
  const std::size_t gap = file.bytes().find("\n\n");
  const std::size_t end = gap == std::string_view::npos ? gap : file.bytes().find('\n', gap + 2);
  if (end == std::string_view::npos) fail_as_cut_off();
  std::istringstream line{std::string(file.bytes().substr(gap + 2, end - gap - 2))};
  std::string rows, columns;
  std::int64_t height = 0, width = 0;
  line >> rows >> height >> columns >> width;
  // In the order of EXIF's orientations.
  const std::array<std::string, 8> directions{"-Y+X", "-Y-X", "+Y-X", "+Y+X", "+X-Y", "-X-Y", "-X+Y", "+X+Y"};
  const auto* direction = std::ranges::find(directions, rows + columns);
  if (direction == directions.end()) fail(Fault::format, "bad Radiance file: it gives no size");

  Picture picture(checked_size(width, height), Samples::f32);
  picture.colour = colour_space_in(file.bytes().substr(0, gap));
  Rows stored(file.bytes().substr(end + 1));
  std::vector<std::uint8_t> rgbe(4 * width);
  float* sample = picture.pixels<float>().data();
  for (int y = 0; y < height; ++y) {
    stored.read(rgbe);
    for (std::size_t at = 0; at < rgbe.size(); at += 4) {
      const float unit = rgbe[at + 3] == 0 ? 0 : std::ldexp(1.0F, rgbe[at + 3] - 136);
      for (std::size_t lane = 0; lane < 3; ++lane) *sample++ = unit * static_cast<float>(rgbe[at + lane]);
      *sample++ = 1;
    }
  }
  return upright(std::move(picture), static_cast<int>(direction - directions.begin()) + 1);
}

}  // namespace relume::files
