#include <bit>
#include <sstream>

#include "files/formats/byte_order.hpp"
#include "files/formats/codecs.hpp"

// The kind, the size and a number whose sign is the byte order, then rows of floats from the bottom up.
// ffmpeg 5 reads them from the top down, and later ones do not.
namespace relume::files {

Picture decode_pfm(const StoredPicture& file) {
  std::istringstream header{std::string(file.bytes().substr(0, 256))};
  std::string kind;
  std::int64_t width = 0, height = 0;
  double scale = 0;
  header >> kind >> width >> height >> scale;
  if (header.get() == '\r' && header.peek() == '\n') header.get();
  if (!header || scale == 0) fail(Fault::format, "bad PFM file: it gives no size or no byte order");

  Picture picture(checked_size(width, height), Samples::f32);
  picture.colour.transfer = Transfer::linear;
  const std::string_view stored = file.bytes().substr(header.tellg());
  const std::size_t channels = kind == "PF" ? 3 : 1;
  if (stored.size() < 4 * channels * picture.size().area()) fail_as_cut_off();
  const ByteOrder order{scale > 0};
  float* sample = picture.pixels<float>().data();
  for (std::int64_t y = height - 1; y >= 0; --y) {
    for (std::int64_t x = 0; x < width; ++x) {
      for (std::size_t lane = 0; lane < 3; ++lane)
        *sample++ =
            std::bit_cast<float>(order.get(stored, 4 * (channels * (y * width + x) + lane % channels), 4));
      *sample++ = 1;
    }
  }
  return picture;
}

}  // namespace relume::files
