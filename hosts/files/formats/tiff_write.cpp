#include <map>

#include "files/formats/byte_order.hpp"
#include "files/formats/exif.hpp"
#include "files/formats/tiff_file.hpp"

namespace relume::files {
namespace {

void write_metadata(const Tiff& tiff, const Picture& picture) {
  const Metadata& metadata = picture.metadata;
  const auto set_block = [&](ttag_t tag, const std::string& block) {
    if (!block.empty()) TIFFSetField(tiff, tag, static_cast<std::uint32_t>(block.size()), block.data());
  };
  if (picture.colour.transfer == Transfer::profile) set_block(TIFFTAG_ICCPROFILE, picture.colour.icc_profile);
  set_block(TIFFTAG_XMLPACKET, metadata.xmp);
  set_block(TIFFTAG_PHOTOSHOP, metadata.photoshop);
  if (const auto& density = metadata.pixels_per_inch) {
    TIFFSetField(tiff, TIFFTAG_XRESOLUTION, (*density)[0]);
    TIFFSetField(tiff, TIFFTAG_YRESOLUTION, (*density)[1]);
    TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
  }
  if (!metadata.job_mark.empty()) TIFFSetField(tiff, TIFFTAG_TARGETPRINTER, metadata.job_mark.c_str());

  std::map<ttag_t, std::string> texts;
  for (const auto& [tag, text, offset] : main_fields_of(metadata.exif)) {
    if (offset != 0) TIFFSetField(tiff, tag, std::uint64_t{offset});
    if (!text.empty()) texts[tag] = text;
  }
  // Texts that have no field of their own become lines of the description.
  const std::map<std::string, ttag_t> fields{{"Author", TIFFTAG_ARTIST},
                                             {"Copyright", TIFFTAG_COPYRIGHT},
                                             {"Description", TIFFTAG_IMAGEDESCRIPTION},
                                             {"Software", TIFFTAG_SOFTWARE}};
  for (const auto& [key, value, latin1] : metadata.texts) {
    const bool has_field = fields.contains(key);
    std::string& text = texts[has_field ? fields.at(key) : TIFFTAG_IMAGEDESCRIPTION];
    if (text != value)
      text += fmt::format("{}{}{}", text.empty() ? "" : "\n", has_field ? "" : key + ": ", value);
  }
  for (const auto& [tag, text] : texts) TIFFSetField(tiff, tag, text.c_str());
}

}  // namespace

std::string encode_tiff(const Picture& picture) {
  // The file starts with the EXIF block, whose offsets then stay right. Its first directory gives way to
  // ours.
  std::string file = main_fields_of(picture.metadata.exif).empty() ? "" : picture.metadata.exif;
  big_endian.set(file, 4, 4, 0);
  const Tiff tiff(file);
  const bool floats = picture.samples() == Samples::f32;
  const std::size_t sample = bytes_per_pixel(picture.samples()) / 4, channels = picture.has_alpha ? 4 : 3;
  for (const auto& [tag, value] : std::initializer_list<std::pair<ttag_t, int>>{
           {TIFFTAG_IMAGEWIDTH, picture.size().width},
           {TIFFTAG_IMAGELENGTH, picture.size().height},
           {TIFFTAG_BITSPERSAMPLE, 8 * sample},
           {TIFFTAG_SAMPLESPERPIXEL, channels},
           {TIFFTAG_SAMPLEFORMAT, floats ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT},
           {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB},
           {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
           {TIFFTAG_ROWSPERSTRIP, 32},
           {TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE},
           {TIFFTAG_ZIPQUALITY, 3},
           {TIFFTAG_PREDICTOR, floats ? PREDICTOR_NONE : PREDICTOR_HORIZONTAL}}) {
    tiff.check(TIFFSetField(tiff, tag, value) != 0);
  }
  const std::uint16_t alpha = floats ? EXTRASAMPLE_ASSOCALPHA : EXTRASAMPLE_UNASSALPHA;
  if (picture.has_alpha) TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &alpha);
  write_metadata(tiff, picture);

  std::vector<std::byte> row(picture.size().width * channels * sample);
  for (int y = 0; y < picture.size().height; ++y) {
    for (int x = 0; x < picture.size().width; ++x) {
      std::memcpy(&row[x * channels * sample], picture.row(y) + x * (4 * sample), channels * sample);
    }
    tiff.check(TIFFWriteScanline(tiff, row.data(), y, 0) == 1);
  }
  tiff.check(TIFFWriteDirectory(tiff) != 0);
  return file;
}

}  // namespace relume::files
