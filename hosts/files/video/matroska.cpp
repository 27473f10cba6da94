#include "files/video/matroska.hpp"

#include <bit>
#include <cmath>

#include "files/video/pixel_formats.hpp"

namespace relume::files {
namespace {

// From RFC 9559.
enum class Id : std::uint32_t {
  ebml = 0x1A45DFA3,
  doc_type = 0x4282,
  segment = 0x18538067,
  info = 0x1549A966,
  timestamp_scale = 0x2AD7B1,
  tracks = 0x1654AE6B,
  track_entry = 0xAE,
  track_number = 0xD7,
  track_type = 0x83,
  codec = 0x86,
  default_duration = 0x23E383,
  video = 0xE0,
  width = 0xB0,
  height = 0xBA,
  four_letter_code = 0x2EB524,
  colour = 0x55B0,
  chroma_across = 0x55B7,
  chroma_down = 0x55B8,
  max_cll = 0x55BC,
  max_fall = 0x55BD,
  mastering = 0x55D0,
  red_x = 0x55D1,
  luminance_max = 0x55D9,
  luminance_min = 0x55DA,
  cluster = 0x1F43B675,
  timestamp = 0xE7,
  simple_block = 0xA3,
};

std::string big_endian(std::uint64_t value, int bytes) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(value >> (8 * bytes));
  return text;
}

// `more` bytes of the content follow later.
std::string element(Id id, const std::string& content, std::uint64_t more = 0) {
  const auto number = static_cast<std::uint32_t>(id);
  const std::uint64_t eight_byte_size = std::uint64_t{1} << 56 | (content.size() + more);
  return big_endian(number, divide_up<int>(std::bit_width(number), 8)) + big_endian(eight_byte_size, 8) +
         content;
}

std::string integer(Id id, std::uint64_t value) { return element(id, big_endian(value, 8)); }
std::string real(Id id, double value) { return integer(id, std::bit_cast<std::uint64_t>(value)); }

std::string colour_of(const std::string& chroma_location, const Mastering& mastering) {
  std::string display, colour;
  if (!chroma_location.empty()) {  // 1 is on the first pixel, and 2 halfway
    colour = integer(Id::chroma_across, chroma_location.ends_with("left") ? 1 : 2) +
             integer(Id::chroma_down, chroma_location.starts_with("top") ? 1 : 2);
  }
  for (std::uint32_t at = 0; mastering.primaries && at < mastering.primaries->size(); ++at) {
    display += real(Id{static_cast<std::uint32_t>(Id::red_x) + at}, mastering.primaries->at(at));
  }
  if (mastering.most_light > 0) {
    display += real(Id::luminance_max, mastering.most_light) + real(Id::luminance_min, mastering.least_light);
  }
  if (!display.empty()) colour += element(Id::mastering, display);
  if (mastering.brightest_pixel > 0) {
    colour +=
        integer(Id::max_cll, mastering.brightest_pixel) + integer(Id::max_fall, mastering.brightest_frame);
  }
  return colour.empty() ? "" : element(Id::colour, colour);
}

}  // namespace

std::string matroska_header(const VideoFormat& format, const Mastering& mastering) {
  constexpr std::uint64_t unknown_size = (std::uint64_t{1} << 56) - 1;
  const std::string video = integer(Id::width, format.size.width) + integer(Id::height, format.size.height) +
                            element(Id::four_letter_code, four_letter_code_of(format.layout)) +
                            colour_of(format.tags.chroma_location, mastering);
  const std::string track =
      integer(Id::track_number, 1) + integer(Id::track_type, 1) + element(Id::codec, "V_UNCOMPRESSED") +
      integer(Id::default_duration, std::llround(1e9 / format.rate.value())) + element(Id::video, video);
  return element(Id::ebml, element(Id::doc_type, "matroska")) + element(Id::segment, "", unknown_size) +
         element(Id::info, integer(Id::timestamp_scale, std::chrono::nanoseconds(Time(1)).count())) +
         element(Id::tracks, element(Id::track_entry, track));
}

std::string matroska_frame_header(const VideoFrame& frame) {
  const std::string key_frame_of_track_1("\x81\0\0\x80", 4);
  const std::string block = element(Id::simple_block, key_frame_of_track_1, frame.planes.size());
  return element(Id::cluster, integer(Id::timestamp, frame.time.count()) + block, frame.planes.size());
}

}  // namespace relume::files
