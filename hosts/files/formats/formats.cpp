#include "files/formats/formats.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "files/formats/codecs.hpp"

// Debian's sources of libavif, libjxl and jxrlib are not built for Windows.
#ifdef _WIN32
#define RELUME_NOT_ON_WINDOWS(function) nullptr
#else
#define RELUME_NOT_ON_WINDOWS(function) function
#endif

namespace relume::files {
namespace {

using namespace std::string_view_literals;
using Start = std::string_view;

bool has_at(Start start, std::size_t at, std::string_view text) {
  return start.size() >= at && start.substr(at).starts_with(text);
}

bool is_png(Start start) { return start.starts_with("\x89PNG"); }
bool is_jpeg(Start start) { return start.starts_with("\xFF\xD8\xFF"); }
bool is_shallow_jpeg(Start start) { return is_jpeg(start) && !is_deep_jpeg(start); }
bool is_exr(Start start) { return start.starts_with("v/1\x01"); }
bool is_webp(Start start) { return start.starts_with("RIFF") && has_at(start, 8, "WEBP"); }
bool is_jxl(Start start) { return start.starts_with("\xFF\x0A") || has_at(start, 4, "JXL \r\n"); }
bool is_jxr(Start start) { return start.starts_with("II\xBC"); }
bool is_dpx(Start start) { return start.starts_with("SDPX") || start.starts_with("XPDS"); }
bool is_bmp(Start start) { return start.starts_with("BM") && has_at(start, 15, "\0\0\0"sv); }
bool is_radiance(Start start) { return start.starts_with("#?RADIANCE") || start.starts_with("#?RGBE"); }

bool is_tiff(Start start) {
  return std::ranges::count(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}, start.substr(0, 4)) > 0;
}

// The first box lists the brands that the file conforms to.
bool has_brand(Start start, std::string_view brand) {
  return has_at(start, 4, "ftyp") &&
         start.substr(0, static_cast<unsigned char>(start[3])).find(brand) != Start::npos;
}
bool is_avif(Start start) { return has_brand(start, "avif"); }

bool is_netpbm(Start start, std::string_view kinds) {
  return start.size() > 2 && start[0] == 'P' && kinds.find(start[1]) != Start::npos &&
         " \t\r\n"sv.find(start[2]) != Start::npos;
}
bool is_pnm(Start start) { return is_netpbm(start, "1234567"); }
bool is_pfm(Start start) { return is_netpbm(start, "Ff"); }

}  // namespace

const std::vector<Format>& formats() {
  using enum Holds;
  using enum Samples;
  // clang-format off
  static const std::vector<Format> table{
      {"PNG", {".png"}, is_png, decode_png, encode_png, {u8, u16},
       {alpha, icc_profile, code_points, png_chunks, exif, xmp, texts, resolution}},
      {"JPEG", {".jpg", ".jpeg", ".jfif", ".jpe"}, is_shallow_jpeg, decode_jpeg, encode_jpeg, {u8},
       {icc_profile, exif, xmp, photoshop, texts, resolution}, 65500},
      {"OpenEXR", {".exr", ".sxr"}, is_exr, decode_exr, encode_exr, {f32},
       {alpha, chromaticities, layers, texts, resolution}},
      {"TIFF", {".tif", ".tiff"}, is_tiff, decode_tiff, encode_tiff, {u8, u16, f32},
       {alpha, icc_profile, exif, xmp, photoshop, texts, resolution}},
      {"WebP", {".webp"}, is_webp, decode_webp, encode_webp, {u8}, {alpha, icc_profile, exif, xmp}},
      {"JPEG XL", {".jxl"}, is_jxl, RELUME_NOT_ON_WINDOWS(decode_jxl), RELUME_NOT_ON_WINDOWS(encode_jxl), {u8, u16, f32},
       {alpha, icc_profile, code_points, chromaticities, exif, xmp}},
      {"AVIF", {".avif"}, is_avif, RELUME_NOT_ON_WINDOWS(decode_avif), RELUME_NOT_ON_WINDOWS(encode_avif), {u8, u16},
       {alpha, icc_profile, code_points, exif, xmp}},
      {"DPX", {".dpx"}, is_dpx, decode_dpx, encode_dpx, {u8, u16}, {alpha}},
      {"BMP", {".bmp"}, is_bmp, decode_bmp, encode_bmp, {u8}, {alpha}},
      {"TGA", {".tga"}, nullptr, decode_tga, encode_tga, {u8}, {alpha}},
      {"12-bit JPEG", {}, is_deep_jpeg, decode_deep_jpeg, nullptr, {u16}},
      {"PNM", {".pnm", ".ppm", ".pgm", ".pbm", ".pam"}, is_pnm, decode_pnm, nullptr, {u8, u16}},
      {"PFM", {".pfm"}, is_pfm, decode_pfm, nullptr, {f32}},
      {"Radiance HDR", {".hdr", ".rgbe"}, is_radiance, decode_radiance, nullptr, {f32}},
      {"JPEG XR", {".jxr", ".wdp", ".hdp"}, is_jxr, RELUME_NOT_ON_WINDOWS(decode_jxr), nullptr, {u8, u16, f32}},
  };
  // clang-format on
  return table;
}

bool Format::stores(Samples kind) const { return std::ranges::count(samples, kind) > 0; }
bool Format::holds(Holds part) const { return std::ranges::count(held, part) > 0; }

std::string lower_extension(const std::filesystem::path& path) {
  return boost::to_lower_copy(path.extension().string(), std::locale::classic());
}

const Format* format_of_content(std::string_view start) {
  for (const Format& format : formats()) {
    if (format.recognises != nullptr && format.recognises(start)) return &format;
  }
  return nullptr;
}

const Format* format_of_name(const std::filesystem::path& path) {
  const std::string extension = lower_extension(path);
  for (const Format& format : formats()) {
    if (std::ranges::count(format.extensions, extension) > 0) return &format;
  }
  return nullptr;
}

std::vector<std::string> written_extensions(bool all) {
  std::vector<std::string> words;
  for (const Format& format : formats()) {
    if (format.encode == nullptr) continue;
    for (const std::string_view extension :
         std::span(format.extensions).first(all ? format.extensions.size() : 1)) {
      words.emplace_back(extension.substr(1));
    }
  }
  return words;
}

const Format& format_to_write(const std::filesystem::path& path) {
  const Format* format = format_of_name(path);
  if (format == nullptr || format->encode == nullptr) {
    fail(Fault::invalid_argument, "a picture's name must end in .{}",
         fmt::join(written_extensions(false), ", ."));
  }
  return *format;
}

bool is_animation(std::string_view start) {
  return (is_png(start) && is_animated_png(start)) || has_brand(start, "avis");
}

// A camera's JPEG may have a second picture behind it too, so a picture's name decides.
bool is_motion_jpeg(const std::filesystem::path& path, std::string_view start) {
  if (!is_jpeg(start) || format_of_name(path) != nullptr) return false;
  const std::string extension = lower_extension(path);
  return extension == ".mjpeg" || extension == ".mjpg" || start.find("\xFF\xD9\xFF\xD8\xFF") != Start::npos;
}

}  // namespace relume::files
