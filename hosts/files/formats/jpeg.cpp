#include <algorithm>
#include <cmath>
#include <cstdio>  // jpeglib.h needs FILE first
#include <cstdlib>

// clang-format off: jerror.h depends on the settings that jpeglib.h brings
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "files/conversion.hpp"
#include "files/formats/byte_order.hpp"
#include "files/formats/codecs.hpp"
#include "files/formats/exif.hpp"

namespace relume::files {
namespace {

using namespace std::string_view_literals;

// A segment that holds one block of metadata after a signature.
struct BlockSegment {
  int marker;
  std::string_view signature;
  std::string Metadata::* block;
};
constexpr BlockSegment block_segments[] = {
    {JPEG_APP0 + 1, "Exif\0\0"sv, &Metadata::exif},
    {JPEG_APP0 + 1, "http://ns.adobe.com/xap/1.0/\0"sv, &Metadata::xmp},
    {JPEG_APP0 + 13, "Photoshop 3.0\0"sv, &Metadata::photoshop}};
constexpr int icc_marker = JPEG_APP0 + 2;
constexpr std::size_t largest_segment = 65533;
constexpr int quality = 95;
constexpr int most_scans = 500;  // encoders write about ten, and each costs a pass over the whole picture

using Allocation = std::unique_ptr<unsigned char, decltype([](unsigned char* bytes) { std::free(bytes); })>;

[[noreturn]] void on_error(j_common_ptr codec) {
  char cause[JMSG_LENGTH_MAX];
  codec->err->format_message(codec, cause);
  fail(Fault::format, "bad JPEG: {}", cause);
}

struct Decoder : jpeg_decompress_struct {
  explicit Decoder(const StoredPicture& file) : jpeg_decompress_struct() {
    err = jpeg_std_error(&errors);
    errors.error_exit = on_error;
    errors.emit_message = on_message;
    jpeg_create_decompress(this);
    progress = &monitor;
    jpeg_mem_src(this, file.data(), file.size());
    for (const int marker : {JPEG_COM, JPEG_APP0 + 1, icc_marker, JPEG_APP0 + 13})
      jpeg_save_markers(this, marker, 0xFFFF);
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
        if (decoder.at_end) fail_as_cut_off();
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
  Encoder() : jpeg_compress_struct() {
    err = jpeg_std_error(&errors);
    errors.error_exit = on_error;
    jpeg_create_compress(this);
    jpeg_mem_dest(this, &file, &file_size);
  }
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  ~Encoder() {
    dest->term_destination(this);  // after an error, too, this gives the buffer's latest address
    std::free(file);
    jpeg_destroy_compress(this);
  }

  void write_segment(int marker, std::string_view content) {
    jpeg_write_marker(this, marker, bytes_of(content), content.size());
  }

  jpeg_error_mgr errors{};
  unsigned char* file = nullptr;
  unsigned long file_size = 0;
};

Metadata metadata_of(const Decoder& decoder) {
  Metadata metadata;
  for (const auto* segment = decoder.marker_list; segment != nullptr; segment = segment->next) {
    const std::string_view content = text_of(segment->data, segment->data_length);
    for (const auto& [marker, signature, block] : block_segments) {
      if (segment->marker == marker && content.starts_with(signature) && (metadata.*block).empty()) {
        metadata.*block = content.substr(signature.size());
      }
    }
    if (segment->marker == JPEG_COM)
      metadata.texts.push_back({"Comment", std::string(content.substr(0, content.find('\0')))});
    if (content.starts_with("MPF\0"sv))
      metadata.unread = {"the further pictures inside it, such as a gain map"};
  }
  if (decoder.density_unit != 0) {
    const double per_inch = decoder.density_unit == 1 ? 1 : 2.54;
    metadata.pixels_per_inch = {per_inch * decoder.X_density, per_inch * decoder.Y_density};
  }
  return metadata;
}

std::string profile_of(Decoder& decoder) {
  unsigned char* profile = nullptr;
  unsigned length = 0;
  jpeg_read_icc_profile(&decoder, &profile, &length);
  const Allocation owner(profile);
  return std::string(text_of(profile, length));
}

void write_metadata(Encoder& encoder, const Picture& picture) {
  const Metadata& metadata = picture.metadata;
  for (const auto& [marker, signature, block] : block_segments) {
    const std::size_t size = (metadata.*block).size();
    if (size > 0 && size <= format_of_name("picture.jpg")->largest_block) {
      encoder.write_segment(marker, std::string(signature) + metadata.*block);
    }
  }
  if (const std::string& profile = picture.colour.icc_profile; !profile.empty()) {
    jpeg_write_icc_profile(&encoder, bytes_of(profile), profile.size());
  }
  for (const Metadata::Text& text : metadata.texts) {
    const std::string comment =
        text.key == "Comment" ? text.value : fmt::format("{}: {}", text.key, text.value);
    for (std::size_t at = 0; at < comment.size(); at += largest_segment) {
      encoder.write_segment(JPEG_COM, std::string_view(comment).substr(at, largest_segment));
    }
  }
  if (!metadata.job_mark.empty()) encoder.write_segment(JPEG_COM, metadata.job_mark);
}

}  // namespace

// A frame's header, with its precision, is one of the segments from C0 to CF that holds no table.
bool is_deep_jpeg(std::string_view start) {
  if (!start.starts_with("\xFF\xD8")) return false;
  for (std::size_t at = 2; big_endian.get(start, at, 1) == 0xFF; at += 2 + big_endian.get(start, at + 2, 2)) {
    const std::uint32_t marker = big_endian.get(start, at + 1, 1);
    if (marker >> 4 == 0xC && marker != 0xC4 && marker != 0xCC) return big_endian.get(start, at + 4, 1) > 8;
  }
  return false;
}

// Debian's libjpeg decodes 8 bits only, and gives up on the header after it has kept the metadata.
Picture decode_deep_jpeg(const StoredPicture& file) {
  Decoder decoder(file);
  try {
    jpeg_read_header(&decoder, TRUE);
  } catch (const Failure&) {
    if (decoder.at_end) throw;
  }
  checked_size(decoder.image_width, decoder.image_height);
  Picture picture = decode_by_ffmpeg(file, "mjpeg");
  picture.bits = decoder.data_precision;
  picture.metadata = metadata_of(decoder);
  if (decoder.num_components == 3) set_profile(picture, profile_of(decoder));
  return upright(std::move(picture));
}

Picture decode_jpeg(const StoredPicture& file) {
  Decoder decoder(file);
  jpeg_read_header(&decoder, TRUE);
  Picture picture(checked_size(decoder.image_width, decoder.image_height), Samples::u8);
  picture.metadata = metadata_of(decoder);
  const std::string profile = profile_of(decoder);

  // Some cameras drop the last two bytes. In a single Huffman scan, any real loss brings another warning.
  decoder.may_lack_end_marker = jpeg_has_multiple_scans(&decoder) == FALSE && decoder.arith_code == FALSE;
  const J_COLOR_SPACE space = decoder.out_color_space;
  if (space != JCS_CMYK) decoder.out_color_space = JCS_EXT_RGBA;
  jpeg_start_decompress(&decoder);
  for (int y = 0; y < picture.size().height; ++y) {
    auto* row = reinterpret_cast<JSAMPROW>(picture.row(y));
    jpeg_read_scanlines(&decoder, &row, 1);
  }

  if (space == JCS_CMYK) {
    // Adobe's programs, which write nearly all CMYK files, store 255 for no ink.
    for (std::byte& sample : picture.pixels()) sample = decoder.saw_Adobe_marker != FALSE ? ~sample : sample;
    ink_to_srgb(picture, profile);
  } else if (space == JCS_GRAYSCALE) {
    grey_to_srgb(picture, profile);
  } else {
    set_profile(picture, profile);
  }
  return upright(std::move(picture));
}

std::string encode_jpeg(const Picture& picture) {
  Encoder encoder;
  encoder.image_width = picture.size().width;
  encoder.image_height = picture.size().height;
  encoder.input_components = 4;
  encoder.in_color_space = JCS_EXT_RGBX;
  jpeg_set_defaults(&encoder);
  jpeg_set_quality(&encoder, quality, TRUE);
  encoder.comp_info[0].h_samp_factor = encoder.comp_info[0].v_samp_factor = 1;  // colour at full resolution
  if (const auto& density = picture.metadata.pixels_per_inch) {
    encoder.density_unit = 1;
    encoder.X_density = static_cast<UINT16>(std::clamp(std::lround((*density)[0]), 1L, 0xFFFFL));
    encoder.Y_density = static_cast<UINT16>(std::clamp(std::lround((*density)[1]), 1L, 0xFFFFL));
  }

  jpeg_start_compress(&encoder, TRUE);
  write_metadata(encoder, picture);
  for (int y = 0; y < picture.size().height; ++y) {
    auto* row = reinterpret_cast<JSAMPROW>(const_cast<std::byte*>(picture.row(y)));
    jpeg_write_scanlines(&encoder, &row, 1);
  }
  jpeg_finish_compress(&encoder);
  return std::string(text_of(encoder.file, encoder.file_size));
}

}  // namespace relume::files
