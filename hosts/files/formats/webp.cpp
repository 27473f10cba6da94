#include <webp/decode.h>
#include <webp/encode.h>
#include <webp/mux.h>

#include "files/formats/byte_order.hpp"
#include "files/formats/codecs.hpp"
#include "files/formats/exif.hpp"

namespace relume::files {
namespace {

using Container = std::unique_ptr<WebPMux, decltype([](WebPMux* mux) { WebPMuxDelete(mux); })>;

std::string_view chunk_of(const Container& container, const char* name) {
  WebPData data{};
  return container && WebPMuxGetChunk(container.get(), name, &data) == WEBP_MUX_OK
             ? text_of(data.bytes, data.size)
             : "";
}

std::string encode_pixels(const Picture& picture) {
  WebPConfig config;
  WebPPicture pixels;
  if (WebPConfigInit(&config) == 0 || WebPPictureInit(&pixels) == 0)
    fail(Fault::unsupported, "libwebp has another version");
  WebPConfigLosslessPreset(&config, 2);
  config.exact = 1;  // also under alpha 0

  std::string file;
  pixels.use_argb = 1;
  pixels.width = picture.size().width;
  pixels.height = picture.size().height;
  pixels.custom_ptr = &file;
  pixels.writer = [](const std::uint8_t* bytes, std::size_t size, const WebPPicture* from) {
    *static_cast<std::string*>(from->custom_ptr) += text_of(bytes, size);
    return 1;
  };
  const bool done = WebPPictureImportRGBA(&pixels, picture.pixels<std::uint8_t>().data(),
                                          static_cast<int>(picture.pitch())) != 0 &&
                    WebPEncode(&config, &pixels) != 0;
  WebPPictureFree(&pixels);
  if (!done) throw std::bad_alloc();
  return file;
}

}  // namespace

Picture decode_webp(const StoredPicture& file) {
  WebPBitstreamFeatures features;
  const VP8StatusCode header = WebPGetFeatures(file.data(), file.size(), &features);
  if (header == VP8_STATUS_OK) checked_size(features.width, features.height);
  if (file.size() < std::size_t{8} + little_endian.get(file.bytes(), 4, 4)) fail_as_cut_off();
  if (header != VP8_STATUS_OK) fail(Fault::format, "bad WebP: its header is damaged");
  if (features.has_animation != 0)
    fail(Fault::unsupported, "it is an animated WebP, which relume does not read");

  Picture picture({features.width, features.height}, Samples::u8);
  picture.has_alpha = features.has_alpha != 0;
  if (WebPDecodeRGBAInto(file.data(), file.size(), picture.pixels<std::uint8_t>().data(),
                         picture.pixels().size(), static_cast<int>(picture.pitch())) == nullptr) {
    fail(Fault::format, "bad WebP: its pixels are damaged");
  }

  const WebPData whole{file.data(), file.size()};
  const Container container(WebPMuxCreate(&whole, 0));
  set_profile(picture, chunk_of(container, "ICCP"));
  std::string_view exif = chunk_of(container, "EXIF");
  if (exif.starts_with("Exif") && exif.size() > 6)
    exif.remove_prefix(6);  // some programs copy JPEG's signature
  picture.metadata.exif = exif;
  picture.metadata.xmp = chunk_of(container, "XMP ");
  return upright(std::move(picture));
}

std::string encode_webp(const Picture& picture) {
  if (picture.size().width > WEBP_MAX_DIMENSION || picture.size().height > WEBP_MAX_DIMENSION) {
    fail(Fault::unsupported, "WebP holds at most {} pixels a side", WEBP_MAX_DIMENSION);
  }
  const std::string pixels = encode_pixels(picture);
  const WebPData image{bytes_of(pixels), pixels.size()};
  const Container container(WebPMuxCreate(&image, 0));
  const auto add = [&](const char* name, std::string_view block) {
    const WebPData data{bytes_of(block), block.size()};
    if (!block.empty() && WebPMuxSetChunk(container.get(), name, &data, 0) != WEBP_MUX_OK)
      throw std::bad_alloc();
  };
  if (picture.colour.transfer == Transfer::profile) add("ICCP", picture.colour.icc_profile);
  add("EXIF", picture.metadata.exif);
  add("XMP ", picture.metadata.xmp);
  add("RELU", picture.metadata.job_mark);

  WebPData whole{};
  if (WebPMuxAssemble(container.get(), &whole) != WEBP_MUX_OK) throw std::bad_alloc();
  std::string file(text_of(whole.bytes, whole.size));
  WebPDataClear(&whole);
  return file;
}

}  // namespace relume::files
