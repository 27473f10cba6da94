#include <algorithm>
#include <cstring>

#include "files/conversion.hpp"
#include "files/formats/codecs.hpp"
#include "numerics/half.hpp"

// Last, because it defines min, max and many short names as macros.
#include <JXRGlue.h>
#undef min
#undef max

namespace relume::files {
namespace {

using Stream = std::unique_ptr<WMPStream, decltype([](WMPStream* stream) { stream->Close(&stream); })>;
using Decoder =
    std::unique_ptr<PKImageDecode, decltype([](PKImageDecode* decoder) { decoder->Release(&decoder); })>;

void check(ERR result) {
  if (Failed(result)) fail(Fault::format, "bad JPEG XR: it is cut off or damaged");
}

float sample_of(const std::uint8_t* pixel, BITDEPTH_BITS depth, std::size_t channel) {
  const auto stored = [&]<class Sample>(Sample sample, std::size_t index) {
    std::memcpy(&sample, pixel + index * sizeof sample, sizeof sample);
    return sample;
  };
  switch (depth) {
    case BD_8: return static_cast<float>(pixel[channel]) / 255;
    case BD_10: return static_cast<float>(stored(0U, 0) >> (20 - 10 * channel) & 1023) / 1023;
    case BD_16: return static_cast<float>(stored(std::uint16_t{}, channel)) / 65535;
    case BD_16S: return static_cast<float>(stored(std::int16_t{}, channel)) / (1 << 13);
    case BD_32S: return static_cast<float>(stored(0, channel)) / (1 << 24);
    case BD_16F: return to_float(stored(Half{}, channel));
    default: return stored(0.0F, channel);
  }
}

Samples samples_for(const PKPixelInfo& info) {
  const bool known = info.cfColorFormat == Y_ONLY || (info.cfColorFormat == CF_RGB && info.cChannel >= 3);
  switch (known ? info.bdBitDepth : BD_1) {
    case BD_8: return Samples::u8;
    case BD_10:
    case BD_16: return Samples::u16;
    case BD_16S:
    case BD_32S:
    case BD_16F:
    case BD_32F: return Samples::f32;  // scRGB
    default:
      fail(Fault::unsupported,
           "a kind of JPEG XR that relume does not read: only grey and RGB of 8 bits or more");
  }
}

}  // namespace

Picture decode_jxr(const StoredPicture& file) {
  WMPStream* new_stream = nullptr;
  check(CreateWS_Memory(&new_stream, const_cast<std::uint8_t*>(file.data()), file.size()));
  const Stream stream(new_stream);
  PKImageDecode* new_decoder = nullptr;
  check(PKImageDecode_Create_WMP(&new_decoder));
  const Decoder decoder(new_decoder);
  check(decoder->Initialize(decoder.get(), stream.get()));
  const Size size = checked_size(decoder->uWidth, decoder->uHeight);
  const WmpDEMisc& parts = decoder->WMP.wmiDEMisc;
  if (std::size_t{parts.uImageOffset} + parts.uImageByteCount > file.size() ||
      parts.uAlphaOffset >= file.size() ||
      std::min<std::size_t>(parts.uAlphaByteCount, std::size_t{parts.uAlphaOffset} + parts.uAlphaByteCount) >
          file.size()) {
    fail_as_cut_off();
  }

  PKPixelInfo info{.pGUIDPixFmt = &decoder->guidPixFormat};
  check(PixelFormatLookup(&info, LOOKUP_FORWARD));
  Picture picture(size, samples_for(info));
  picture.has_alpha = (info.grBit & PK_pixfmtHasAlpha) != 0;
  decoder->WMP.wmiSCP.uAlphaMode = picture.has_alpha ? 2 : 0;
  const std::size_t step = info.cbitUnit / 8, pitch = round_up<std::size_t>(step * size.width, 128);
  std::vector<std::uint8_t> stored(pitch * size.height);
  const PKRect whole{0, 0, size.width, size.height};
  check(decoder->Copy(decoder.get(), &whole, stored.data(), pitch));

  const bool floats = picture.samples() == Samples::f32;
  std::vector<float> row(4 * static_cast<std::size_t>(size.width));
  bool visible = false;
  for (int y = 0; y < size.height; ++y) {
    for (std::size_t at = 0; at < row.size(); ++at) {
      const std::size_t lane = at % 4;
      const std::size_t colour = info.cfColorFormat == Y_ONLY       ? 0
                                 : (info.grBit & PK_pixfmtBGR) != 0 ? 2 - lane
                                                                    : lane;
      const std::uint8_t* pixel = &stored[y * pitch + at / 4 * step];
      row[at] =
          lane == 3 && !picture.has_alpha ? 1 : sample_of(pixel, info.bdBitDepth, lane == 3 ? 3 : colour);
      visible = visible || (lane == 3 && row[at] > 0);
    }
    store_row(row, picture, y);
  }
  if (!visible) make_opaque(picture);  // a screenshot has whatever the game left in alpha
  if (picture.has_alpha && floats != ((info.grBit & PK_pixfmtPreMul) != 0)) {
    change_rows(picture, picture, floats ? premultiply : unpremultiply);
  }

  const auto block = [&](std::size_t at, std::size_t length) {
    return file.bytes().substr(std::min(at, file.size()), length);
  };
  if (floats) picture.colour.transfer = Transfer::linear;
  if (!floats && info.cfColorFormat == CF_RGB)
    set_profile(picture, block(parts.uColorProfileOffset, parts.uColorProfileByteCount));
  picture.metadata.xmp = block(parts.uXMPMetadataOffset, parts.uXMPMetadataByteCount);
  if (parts.uEXIFMetadataOffset != 0) picture.metadata.unread.emplace_back("EXIF");
  return picture;
}

}  // namespace relume::files
