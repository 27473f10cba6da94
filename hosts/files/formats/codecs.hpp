#pragma once

#include "base/error.hpp"
#include "files/formats/formats.hpp"

// A reader gives an upright picture. A writer gets one with samples and a colour space that its row allows.
namespace relume::files {

Picture decode_png(const StoredPicture& file);
std::string encode_png(const Picture& picture);
bool is_animated_png(std::string_view start);

Picture decode_jpeg(const StoredPicture& file);
std::string encode_jpeg(const Picture& picture);
bool is_deep_jpeg(std::string_view start);  // of 12 or 16 bits
Picture decode_deep_jpeg(const StoredPicture& file);

Picture decode_exr(const StoredPicture& file);
std::string encode_exr(const Picture& picture);

Picture decode_tiff(const StoredPicture& file);
std::string encode_tiff(const Picture& picture);

Picture decode_webp(const StoredPicture& file);
std::string encode_webp(const Picture& picture);

Picture decode_jxl(const StoredPicture& file);
std::string encode_jxl(const Picture& picture);

Picture decode_avif(const StoredPicture& file);
std::string encode_avif(const Picture& picture);

Picture decode_jxr(const StoredPicture& file);

Picture decode_pfm(const StoredPicture& file);
Picture decode_radiance(const StoredPicture& file);

// These run the user's ffmpeg.
Picture decode_by_ffmpeg(const StoredPicture& file, const std::string& codec, bool floats = false);
Picture decode_tga(const StoredPicture& file);
std::string encode_tga(const Picture& picture);
Picture decode_bmp(const StoredPicture& file);
std::string encode_bmp(const Picture& picture);
Picture decode_dpx(const StoredPicture& file);
std::string encode_dpx(const Picture& picture);
Picture decode_pnm(const StoredPicture& file);

[[noreturn]] inline void fail_as_cut_off() { fail(Fault::format, "the file is cut off"); }

inline void set_profile(Picture& picture, std::string_view icc_profile) {
  if (!icc_profile.empty())
    picture.colour = {.transfer = Transfer::profile, .icc_profile = std::string(icc_profile)};
}

template <class Byte>
std::string_view text_of(const Byte* bytes, std::size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

inline const std::uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const std::uint8_t*>(text.data());
}

}  // namespace relume::files
