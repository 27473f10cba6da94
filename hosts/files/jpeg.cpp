#include "files/jpeg.hpp"

#include <cstdio>  // jpeglib.h needs FILE first
#include <cstdlib>
#include <cstring>

// clang-format off: jerror.h depends on the settings that jpeglib.h brings
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "base/error.hpp"
#include "files/exif.hpp"

namespace relume::files {
namespace {

constexpr int exif_marker = JPEG_APP0 + 1;
constexpr int icc_marker = JPEG_APP0 + 2;
constexpr int quality = 95;
constexpr int most_scans = 500;  // encoders write about ten, and each costs a pass over the whole picture

using Allocation = std::unique_ptr<unsigned char, decltype([](unsigned char* bytes) { std::free(bytes); })>;

[[noreturn]] void on_error(j_common_ptr codec) {
  char cause[JMSG_LENGTH_MAX];
  codec->err->format_message(codec, cause);
  fail(Fault::format, "bad JPEG: {}", cause);
}

struct Decoder : jpeg_decompress_struct {
  explicit Decoder(Bytes file) : jpeg_decompress_struct() {
    err = jpeg_std_error(&errors);
    errors.error_exit = on_error;
    errors.emit_message = on_message;
    jpeg_create_decompress(this);
    progress = &monitor;
    jpeg_mem_src(this, reinterpret_cast<const unsigned char*>(file.data()), file.size());
  }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { jpeg_destroy_decompress(this); }

  static Decoder& of(j_common_ptr codec) {
    return *static_cast<Decoder*>(reinterpret_cast<j_decompress_ptr>(codec));
  }

  // libjpeg only warns of lost pixels, and paints them grey.
  static void on_message(j_common_ptr codec, int level) {
    if (level >= 0) return;
    Decoder& decoder = of(codec);
    switch (codec->err->msg_code) {
      case JWRN_JPEG_EOF:
        decoder.at_end = true;
        if (decoder.may_lack_end_marker) return;
        [[fallthrough]];
      case JWRN_HIT_MARKER:
      case JWRN_HUFF_BAD_CODE:
      case JWRN_MUST_RESYNC:
        if (decoder.at_end) fail(Fault::format, "the file is cut off");
        on_error(codec);
      default: return;
    }
  }

  static void on_progress(j_common_ptr codec) {
    if (of(codec).input_scan_number > most_scans)
      fail(Fault::unsupported, "more than {} JPEG scans", most_scans);
  }

  jpeg_error_mgr errors{};
  jpeg_progress_mgr monitor{.progress_monitor = on_progress};
  bool at_end = false;
  bool may_lack_end_marker = false;
};

struct Encoder : jpeg_compress_struct {
  explicit Encoder(std::vector<std::byte>& output) : jpeg_compress_struct(), file(output) {
    err = jpeg_std_error(&errors);
    errors.error_exit = on_error;
    jpeg_create_compress(this);
    dest = &destination;
  }
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  ~Encoder() { jpeg_destroy_compress(this); }

  static boolean grow(j_compress_ptr codec) {
    constexpr std::size_t step = 1 << 16;
    auto& file = static_cast<Encoder*>(codec)->file;
    file.resize(file.size() + step);
    codec->dest->next_output_byte = reinterpret_cast<JOCTET*>(&file[file.size() - step]);
    codec->dest->free_in_buffer = step;
    return TRUE;
  }

  static void trim(j_compress_ptr codec) {
    auto& file = static_cast<Encoder*>(codec)->file;
    file.resize(file.size() - codec->dest->free_in_buffer);
  }

  std::vector<std::byte>& file;
  jpeg_error_mgr errors{};
  jpeg_destination_mgr destination{.init_destination = [](j_compress_ptr codec) { grow(codec); },
                                   .empty_output_buffer = grow,
                                   .term_destination = trim};
};

std::span<const unsigned char> exif_of(const Decoder& decoder) {
  constexpr char signature[6] = "Exif\0";
  for (const auto* marker = decoder.marker_list; marker != nullptr; marker = marker->next) {
    if (marker->marker == exif_marker && marker->data_length >= sizeof signature &&
        std::memcmp(marker->data, signature, sizeof signature) == 0) {
      return std::span(marker->data, marker->data_length).subspan(sizeof signature);
    }
  }
  return {};
}

// Adobe's programs, which write nearly all CMYK files, store 255 for no ink.
void ink_to_light(std::span<std::uint8_t> pixels, bool inverted) {
  const auto paper = [inverted](int sample) { return inverted ? sample : 255 - sample; };
  for (std::size_t at = 0; at < pixels.size(); at += 4) {
    for (auto& sample : pixels.subspan(at, 3)) sample = (paper(sample) * paper(pixels[at + 3]) + 127) / 255;
    pixels[at + 3] = 255;
  }
}

}  // namespace

Picture decode_jpeg(Bytes file) {
  Decoder decoder(file);
  jpeg_save_markers(&decoder, exif_marker, 0xFFFF);
  jpeg_save_markers(&decoder, icc_marker, 0xFFFF);
  jpeg_read_header(&decoder, TRUE);
  Picture picture(checked_size(decoder.image_width, decoder.image_height), Samples::u8);

  // Some cameras drop the last two bytes. In a single Huffman scan, any real loss brings another warning.
  decoder.may_lack_end_marker = jpeg_has_multiple_scans(&decoder) == FALSE && decoder.arith_code == FALSE;
  const bool inked = decoder.out_color_space == JCS_CMYK;
  unsigned char* profile = nullptr;
  unsigned length = 0;
  if (decoder.out_color_space == JCS_RGB && jpeg_read_icc_profile(&decoder, &profile, &length) != FALSE) {
    const Allocation owner(profile);
    picture.tags.icc_profile.assign(profile, profile + length);
  }

  if (!inked) decoder.out_color_space = JCS_EXT_RGBA;
  jpeg_start_decompress(&decoder);
  for (int y = 0; y < picture.size().height; ++y) {
    auto* row = reinterpret_cast<JSAMPROW>(picture.row(y));
    jpeg_read_scanlines(&decoder, &row, 1);
  }
  if (inked) ink_to_light(picture.pixels<std::uint8_t>(), decoder.saw_Adobe_marker != FALSE);
  return upright(std::move(picture), exif_of(decoder));
}

std::vector<std::byte> encode_jpeg(const Picture& picture) {
  std::vector<std::byte> file;
  Encoder encoder(file);
  encoder.image_width = picture.size().width;
  encoder.image_height = picture.size().height;
  encoder.input_components = 4;
  encoder.in_color_space = JCS_EXT_RGBX;
  jpeg_set_defaults(&encoder);
  jpeg_set_quality(&encoder, quality, TRUE);
  encoder.comp_info[0].h_samp_factor = encoder.comp_info[0].v_samp_factor = 1;  // colour at full resolution

  jpeg_start_compress(&encoder, TRUE);
  if (const auto& profile = picture.tags.icc_profile; !profile.empty()) {
    jpeg_write_icc_profile(&encoder, profile.data(), profile.size());
  }
  for (int y = 0; y < picture.size().height; ++y) {
    auto* row = reinterpret_cast<JSAMPROW>(const_cast<std::byte*>(picture.row(y)));
    jpeg_write_scanlines(&encoder, &row, 1);
  }
  jpeg_finish_compress(&encoder);
  return file;
}

}  // namespace relume::files
