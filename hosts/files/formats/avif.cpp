#include <avif/avif.h>

#include <bit>
#include <thread>

#include "files/cropping.hpp"
#include "files/formats/byte_order.hpp"
#include "files/formats/codecs.hpp"
#include "files/formats/exif.hpp"

namespace relume::files {
namespace {

using Decoder =
    std::unique_ptr<avifDecoder, decltype([](avifDecoder* decoder) { avifDecoderDestroy(decoder); })>;
using Encoder =
    std::unique_ptr<avifEncoder, decltype([](avifEncoder* encoder) { avifEncoderDestroy(encoder); })>;
using Image = std::unique_ptr<avifImage, decltype([](avifImage* image) { avifImageDestroy(image); })>;

void check(avifResult result) {
  if (result == AVIF_RESULT_TRUNCATED_DATA) fail_as_cut_off();
  if (result != AVIF_RESULT_OK) fail(Fault::format, "bad AVIF: {}", avifResultToString(result));
}

avifRGBImage view_of(const Picture& picture, const avifImage& image) {
  avifRGBImage rgb;
  avifRGBImageSetDefaults(&rgb, &image);
  rgb.depth = picture.samples() == Samples::u8 ? 8 : 16;
  rgb.pixels = const_cast<std::uint8_t*>(picture.pixels<std::uint8_t>().data());
  rgb.rowBytes = picture.pitch();
  return rgb;
}

// It is cropped, then turned counter-clockwise, then mirrored.
Picture as_shown(Picture picture, const avifImage& image) {
  avifCropRect crop{};
  avifDiagnostics ignored{};
  if ((image.transformFlags & AVIF_TRANSFORM_CLAP) != 0 &&
      avifCropRectConvertCleanApertureBox(&crop, &image.clap, image.width, image.height, image.yuvFormat,
                                          &ignored) != 0) {
    picture = in_window(
        picture, {static_cast<int>(crop.x), static_cast<int>(crop.y), checked_size(crop.width, crop.height)});
    picture.placement.reset();
  }
  constexpr std::array turned{1, 8, 3, 6};  // as EXIF orientations
  constexpr std::array mirrored{4, 2};
  if ((image.transformFlags & AVIF_TRANSFORM_IROT) != 0)
    picture = upright(std::move(picture), turned[image.irot.angle % 4]);
  if ((image.transformFlags & AVIF_TRANSFORM_IMIR) != 0) {
    picture = upright(std::move(picture), mirrored[std::bit_cast<std::uint8_t>(image.imir) % 2]);
  }
  say_upright(picture);
  return picture;
}

}  // namespace

Picture decode_avif(const StoredPicture& file) {
  const Decoder decoder(avifDecoderCreate());
  decoder->maxThreads = static_cast<int>(std::thread::hardware_concurrency());
  decoder->strictFlags = AVIF_STRICT_DISABLED;  // as browsers do
  check(avifDecoderSetIOMemory(decoder.get(), file.data(), file.size()));
  check(avifDecoderParse(decoder.get()));
  const avifImage& image = *decoder->image;
  checked_size(image.width, image.height);
  check(avifDecoderNextImage(decoder.get()));

  Picture picture(checked_size(image.width, image.height), image.depth == 8 ? Samples::u8 : Samples::u16);
  avifRGBImage rgb = view_of(picture, image);
  check(avifImageYUVToRGB(&image, &rgb));
  picture.has_alpha = image.alphaPlane != nullptr;
  picture.bits = static_cast<int>(image.depth);
  picture.colour = colour_space_of({image.colorPrimaries, image.transferCharacteristics});
  if (!picture.colour.is_hdr()) set_profile(picture, text_of(image.icc.data, image.icc.size));
  picture.metadata.exif = text_of(image.exif.data, image.exif.size);
  if (picture.metadata.exif.starts_with("Exif")) picture.metadata.exif.erase(0, 6);
  picture.metadata.xmp = text_of(image.xmp.data, image.xmp.size);
  return as_shown(std::move(picture), image);
}

// Without loss: RGB as it is, at full resolution, and not quantised.
std::string encode_avif(const Picture& picture) {
  const int depth = picture.samples() == Samples::u8 ? 8 : picture.bits == 10 ? 10 : 12;
  const Image image(
      avifImageCreate(picture.size().width, picture.size().height, depth, AVIF_PIXEL_FORMAT_YUV444));
  image->matrixCoefficients = AVIF_MATRIX_COEFFICIENTS_IDENTITY;
  const auto set = [](avifRWData& data, const std::string& block) {
    (void)avifRWDataSet(&data, bytes_of(block), block.size());
  };
  if (const auto codes = code_points_of(picture.colour)) {
    image->colorPrimaries = codes->primaries;
    image->transferCharacteristics = codes->transfer;
  } else {
    set(image->icc, picture.colour.icc_profile);
  }
  if (picture.metadata.exif.size() > 8) set(image->exif, picture.metadata.exif);
  set(image->xmp, picture.metadata.xmp);
  avifRGBImage rgb = view_of(picture, *image);
  rgb.ignoreAlpha = picture.has_alpha ? AVIF_FALSE : AVIF_TRUE;
  check(avifImageRGBToYUV(image.get(), &rgb));

  const Encoder encoder(avifEncoderCreate());
  encoder->maxThreads = static_cast<int>(std::thread::hardware_concurrency());
  encoder->speed = 8;
  encoder->minQuantizer = encoder->maxQuantizer = AVIF_QUANTIZER_LOSSLESS;
  encoder->minQuantizerAlpha = encoder->maxQuantizerAlpha = AVIF_QUANTIZER_LOSSLESS;
  encoder->codecChoice = AVIF_CODEC_CHOICE_AOM;  // the others have no lossless mode
  avifRWData written{};
  const avifResult result = avifEncoderWrite(encoder.get(), image.get(), &written);
  std::string file(text_of(written.data, written.size));
  avifRWDataFree(&written);
  check(result);
  const std::string& mark = picture.metadata.job_mark;
  return mark.empty() ? file : file + big_endian.bytes_of(4, 8 + mark.size()) + "free" + mark;
}

}  // namespace relume::files
