#include "files/conversion.hpp"
#include "files/formats/byte_order.hpp"
#include "files/formats/exif.hpp"
#include "files/formats/tiff_file.hpp"
#include "numerics/half.hpp"

namespace relume::files {
namespace {

struct Layout {
  explicit Layout(const Tiff& tiff)
      : size(checked_size(tiff.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                          tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH))),
        meaning(tiff.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK)),
        bits(tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)),
        format(tiff.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT)),
        channels(tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL)),
        colours(meaning == PHOTOMETRIC_SEPARATED    ? 4
                : meaning == PHOTOMETRIC_MINISBLACK ? 1
                                                    : 3) {
    std::uint16_t count = 0;
    const std::uint16_t* kinds = nullptr;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    if (channels > colours && colours < 4) extra = count > 0 ? kinds[0] : EXTRASAMPLE_UNASSALPHA;
  }

  // Whether its samples can be taken as they are. libtiff turns the other kinds into 8-bit RGBA.
  [[nodiscard]] bool is_plain() const {
    const bool known =
        meaning == PHOTOMETRIC_RGB || meaning == PHOTOMETRIC_MINISBLACK || meaning == PHOTOMETRIC_SEPARATED;
    const bool typed = format == SAMPLEFORMAT_IEEEFP
                           ? (bits == 16 || bits == 32) && colours < 4
                           : format == SAMPLEFORMAT_UINT && (bits == 8 || bits == 16);
    return known && typed && channels >= colours;
  }

  Size size;
  int meaning, bits, format, channels, colours;
  int extra = -1;  // what the first channel after the colours is, if there is one
};

// Puts one channel of a strip or a tile in its lanes.
void place(const std::byte* from, std::size_t step, const Layout& layout, int channel, std::byte* to,
           int pixels, Samples samples) {
  const std::size_t size = bytes_per_pixel(samples) / 4;
  const int first = channel < layout.colours ? channel : 3,
            last = layout.colours == 1 && channel == 0 ? 2 : first;
  for (int x = 0; x < pixels; ++x, from += step, to += 4 * size) {
    const bool widens = samples == Samples::f32 && layout.bits == 16;
    const float wide = widens ? to_float(*reinterpret_cast<const Half*>(from)) : 0;
    for (int lane = first; lane <= last; ++lane) {
      std::memcpy(to + lane * size, widens ? static_cast<const void*>(&wide) : from, size);
    }
  }
}

Picture read_plain(const Tiff& tiff, const Layout& layout) {
  Picture picture(layout.size, layout.format == SAMPLEFORMAT_IEEEFP ? Samples::f32
                               : layout.bits == 8                   ? Samples::u8
                                                                    : Samples::u16);
  picture.has_alpha = layout.extra == EXTRASAMPLE_ASSOCALPHA || layout.extra == EXTRASAMPLE_UNASSALPHA;
  const int wanted = layout.colours + (picture.has_alpha ? 1 : 0);
  if (layout.channels > wanted) picture.metadata.unread.emplace_back("further channels");

  const bool tiled = TIFFIsTiled(tiff) != 0;
  const bool planar = tiff.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const Size piece =
      tiled ? checked_size(tiff.field<std::uint32_t>(TIFFTAG_TILEWIDTH),
                           tiff.field<std::uint32_t>(TIFFTAG_TILELENGTH))
            : checked_size(layout.size.width,
                           std::min<std::int64_t>(tiff.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP),
                                                  layout.size.height));
  const std::size_t sample = layout.bits / 8, step = planar ? sample : sample * layout.channels;
  const auto room = static_cast<tmsize_t>(piece.area() * step);
  const auto buffer = std::make_unique_for_overwrite<std::byte[]>(room);
  for (int top = 0; top < layout.size.height; top += piece.height) {
    const int rows = std::min(piece.height, layout.size.height - top);
    for (int left = 0; left < layout.size.width; left += piece.width) {
      for (int channel = 0; channel < wanted; ++channel) {
        if (planar || channel == 0) {
          const tmsize_t got =
              tiled ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, channel), buffer.get(),
                                          room)
                    : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, channel), buffer.get(), room);
          tiff.check(std::cmp_greater_equal(got, step * piece.width * rows));
        }
        for (int y = 0; y < rows; ++y) {
          place(buffer.get() + step * piece.width * y + (planar ? 0 : channel * sample), step, layout,
                channel, picture.row(top + y) + left * bytes_per_pixel(picture.samples()),
                std::min(piece.width, layout.size.width - left), picture.samples());
        }
      }
    }
  }

  const bool floats = picture.samples() == Samples::f32;
  if (picture.has_alpha && floats != (layout.extra == EXTRASAMPLE_ASSOCALPHA)) {
    change_rows(picture, picture, floats ? premultiply : unpremultiply);
  }
  if (!picture.has_alpha && layout.colours < 4) make_opaque(picture);
  return picture;
}

Picture read_by_libtiff(const Tiff& tiff, const Layout& layout) {
  std::array<char, 1024> cause{};
  if (TIFFRGBAImageOK(tiff, cause.data()) == 0)
    fail(Fault::unsupported, "a kind of TIFF that relume does not read: {}", cause.data());
  Picture picture(layout.size, Samples::u8);
  // Asking for the orientation that it has leaves the rows as they are stored.
  tiff.check(TIFFReadRGBAImageOriented(tiff, layout.size.width, layout.size.height,
                                       picture.pixels<std::uint32_t>().data(),
                                       tiff.field<std::uint16_t>(TIFFTAG_ORIENTATION), 1) != 0);
  picture.has_alpha = true;
  picture.has_alpha = has_transparency(picture);
  if (picture.has_alpha) change_rows(picture, picture, unpremultiply);
  return picture;
}

void read_metadata(const Tiff& tiff, const StoredPicture& file, Metadata& metadata) {
  metadata.exif = exif_of_tiff(file.bytes());
  metadata.xmp = tiff.block(TIFFTAG_XMLPACKET);
  metadata.photoshop = tiff.block(TIFFTAG_PHOTOSHOP);
  if (const std::string_view captions = tiff.block(TIFFTAG_RICHTIFFIPTC);
      metadata.photoshop.empty() && !captions.empty()) {
    metadata.photoshop = fmt::format("8BIM\4\4{}{}{}", big_endian.bytes_of(2, 0),
                                     big_endian.bytes_of(4, captions.size()), captions);
  }
  const auto unit = tiff.field<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT);
  if (const auto across = tiff.field<float>(TIFFTAG_XRESOLUTION); across > 0 && unit != RESUNIT_NONE) {
    const double per_inch = unit == RESUNIT_CENTIMETER ? 2.54 : 1;
    metadata.pixels_per_inch = {per_inch * across, per_inch * tiff.field<float>(TIFFTAG_YRESOLUTION, across)};
  }
  if (!tiff.block(TIFFTAG_IMAGESOURCEDATA).empty()) metadata.unread.emplace_back("Photoshop's layers");
}

bool has_further_pages(const Tiff& tiff, Size size) {
  while (TIFFReadDirectory(tiff) != 0) {
    const bool smaller_copy = (tiff.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0;
    if (!smaller_copy || std::cmp_equal(tiff.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH), size.width))
      return true;
  }
  return false;
}

}  // namespace

Picture decode_tiff(const StoredPicture& file) {
  const Tiff tiff(file.bytes());
  const Layout layout(tiff);
  if ((tiff.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0) {
    fail(Fault::unsupported, "its first picture is only a preview, as in a camera's raw file");
  }
  Picture picture = layout.is_plain() ? read_plain(tiff, layout) : read_by_libtiff(tiff, layout);
  if (picture.samples() == Samples::f32) picture.colour.transfer = Transfer::linear;
  const std::string_view profile = tiff.block(TIFFTAG_ICCPROFILE);
  if (layout.is_plain() && layout.colours == 4) {
    ink_to_srgb(picture, profile);
  } else if (profile.size() > 20 && profile.substr(16, 4) == "RGB ") {
    set_profile(picture, profile);
  } else {
    grey_to_srgb(picture, profile);
  }
  read_metadata(tiff, file, picture.metadata);
  const int orientation = tiff.field<std::uint16_t>(TIFFTAG_ORIENTATION);
  if (has_further_pages(tiff, layout.size)) picture.metadata.unread.emplace_back("the pages after the first");
  return upright(std::move(picture), orientation);
}

}  // namespace relume::files
