#include "files/ffmpeg.hpp"
#include "files/formats/byte_order.hpp"
#include "files/formats/codecs.hpp"

// Simple formats without a library of their own. ffmpeg turns them into PNG or OpenEXR, and back.
namespace relume::files {
namespace {

std::string transcode(std::string_view file, const std::string& codec, const Words& output) {
  Words command{"ffmpeg", "-v", "error", "-xerror", "-err_detect", "explode", "-noautorotate"};
  command += {"-max_pixels", std::to_string(largest_area), "-frame_size", std::to_string(file.size())};
  command +=
      {"-f", "image2pipe", "-c:v", codec, "-i", "pipe:0", "-sws_flags", "accurate_rnd+full_chroma_int"};
  command += output + Words{"-frames:v", "1", "-f", "image2pipe", "pipe:1"};
  Finished ffmpeg = run_to_end(command, file);
  // It complains of some damage and still gives a picture.
  if (ffmpeg.succeeded && ffmpeg.messages.empty() && !ffmpeg.output.empty()) return std::move(ffmpeg.output);
  const bool too_large = ffmpeg.messages.find("max pixel count") != std::string::npos;
  fail(too_large ? Fault::unsupported : Fault::format, "ffmpeg: {}", complaint_in(ffmpeg.messages));
}

std::string encode_by_ffmpeg(const Picture& picture, const std::string& codec,
                             const std::string& pixel_format) {
  Picture bare = picture.copy();
  bare.colour = {};
  bare.metadata = {};
  return transcode(encode_png(bare), "png", {"-c:v", codec, "-pix_fmt", pixel_format});
}

// Many programs leave an alpha channel that they do not use at zero.
Picture without_unused_alpha(Picture picture) {
  const auto samples = picture.pixels();
  for (std::size_t at = 3; at < samples.size(); at += 4) {
    if (samples[at] != std::byte{0}) return picture;
  }
  make_opaque(picture);
  return picture;
}

// Offsets in the header of SMPTE 268M.
namespace dpx {
constexpr std::size_t pixels_at = 4, file_size = 16, creator = 160, creator_length = 100;
constexpr std::size_t orientation = 768, width = 772, height = 776, references = 784, descriptor = 800,
                      bits = 803;
constexpr std::size_t element_at = 808, element_end = 820, least_header = 1664, largest_header = 1 << 20;

ByteOrder order_of(std::string_view file) { return {file.starts_with("SDPX")}; }
}  // namespace dpx

}  // namespace

Picture decode_by_ffmpeg(const StoredPicture& file, const std::string& codec, bool floats) {
  const Words output = floats ? Words{"-c:v", "exr"} : Words{"-c:v", "png", "-compression_level", "0"};
  const StoredPicture plain{std::make_shared<const std::string>(transcode(file.bytes(), codec, output))};
  Picture picture = floats ? decode_exr(plain) : decode_png(plain);
  // ffmpeg's tags are its own guesses. It calls every DPX that it writes linear.
  picture.colour = {.transfer = floats ? Transfer::linear : Transfer::srgb};
  picture.metadata = {};
  picture.origin.reset();
  return picture;
}

Picture decode_pnm(const StoredPicture& file) {
  return decode_by_ffmpeg(file, file.bytes()[1] == '7' ? "pam" : "ppm");
}

Picture decode_tga(const StoredPicture& file) {
  checked_size(little_endian.get(file.bytes(), 12, 2), little_endian.get(file.bytes(), 14, 2));
  return without_unused_alpha(decode_by_ffmpeg(file, "targa"));
}

// The mark goes in the field for a name, after the header's 18 bytes.
std::string encode_tga(const Picture& picture) {
  std::string file = encode_by_ffmpeg(picture, "targa", picture.has_alpha ? "bgra" : "bgr24");
  file[0] = static_cast<char>(picture.metadata.job_mark.size());
  return file.insert(18, picture.metadata.job_mark);
}

Picture decode_bmp(const StoredPicture& file) { return without_unused_alpha(decode_by_ffmpeg(file, "bmp")); }

// Programs heed alpha only under the longer header of version 4. The mark goes between it and the pixels.
std::string encode_bmp(const Picture& picture) {
  constexpr std::size_t file_size = 2, pixels_at = 10, header_size = 14, compression = 30, header_end = 54;
  std::string file = encode_by_ffmpeg(picture, "bmp", picture.has_alpha ? "bgra" : "bgr24");
  std::string more;
  if (picture.has_alpha) {
    constexpr std::uint32_t by_masks = 3, srgb = 0x73524742;
    for (const std::uint32_t word : {0xFF0000U, 0xFF00U, 0xFFU, 0xFF000000U, srgb})
      more += little_endian.bytes_of(4, word);
    more.resize(68);
    little_endian.set(file, header_size, 4, 40 + more.size());
    little_endian.set(file, compression, 4, by_masks);
  }
  more += picture.metadata.job_mark;
  more.resize(round_up<std::size_t>(more.size(), 4));
  file.insert(header_end, more);
  little_endian.set(file, pixels_at, 4, header_end + more.size());
  little_endian.set(file, file_size, 4, file.size());
  return file;
}

Picture decode_dpx(const StoredPicture& file) {
  const ByteOrder order = dpx::order_of(file.bytes());
  if (file.size() < dpx::least_header) fail_as_cut_off();
  checked_size(order.get(file.bytes(), dpx::width, 4), order.get(file.bytes(), dpx::height, 4));
  const int bits = file.data()[dpx::bits];
  Picture picture = decode_by_ffmpeg(file, "dpx", bits == 32);
  picture.bits = bits;
  const std::size_t header = order.get(file.bytes(), dpx::pixels_at, 4);
  if (bits != 32 && header >= dpx::least_header && header <= dpx::largest_header) {
    picture.metadata.dpx_header = file.bytes().substr(0, header);
  }
  return picture;
}

// A DPX keeps its own header, with the time code and whether it is logarithmic, around the new pixels.
std::string encode_dpx(const Picture& picture) {
  std::string header = picture.metadata.dpx_header;
  const ByteOrder order = header.empty() ? big_endian : dpx::order_of(header);
  const bool narrow = !picture.has_alpha && (picture.bits == 10 || picture.bits == 12);
  std::string layout = picture.has_alpha ? "rgba" : "rgb24";
  if (picture.samples() == Samples::u16) {
    layout = narrow ? fmt::format("gbrp{}", picture.bits) : picture.has_alpha ? "rgba64" : "rgb48";
    layout += order.big_endian ? "be" : "le";
  }
  const std::string fresh = encode_by_ffmpeg(picture, "dpx", layout);
  const ByteOrder fresh_order = dpx::order_of(fresh);
  const std::size_t fresh_start = fresh_order.get(fresh, dpx::pixels_at, 4);
  if (header.empty()) header = fresh.substr(0, fresh_start);

  const ByteOrder to = dpx::order_of(header);
  if (header[dpx::bits] != fresh[dpx::bits]) header.replace(dpx::references, 16, 16, '\xFF');  // undefined
  for (const auto& [at, size] : {std::pair<std::size_t, std::size_t>{dpx::orientation + 2, 2},
                                 {dpx::width, 4},
                                 {dpx::height, 4},
                                 {dpx::descriptor, 1},
                                 {dpx::bits, 1},
                                 {dpx::bits + 1, 2},
                                 {dpx::bits + 3, 2}}) {
    to.set(header, at, size, fresh_order.get(fresh, at, size));
  }
  to.set(header, dpx::element_at, 4, header.size());
  std::fill(&header[dpx::element_at + 4], &header[dpx::element_end], '\0');  // no padding
  to.set(header, dpx::file_size, 4, header.size() + fresh.size() - fresh_start);
  std::fill_n(&header[dpx::creator], dpx::creator_length, '\0');
  picture.metadata.job_mark.copy(&header[dpx::creator], dpx::creator_length);
  return header + fresh.substr(fresh_start);
}

}  // namespace relume::files
