#include "files/png.hpp"

#include <png.h>

#include <bit>
#include <cstring>

#include "base/error.hpp"
#include "files/exif.hpp"

namespace relume::files {
namespace {

// Chunks that say how to show the pixels. libpng is told to treat them as unknown, which keeps their bytes.
constexpr char kept_chunks[] = "sRGB\0gAMA\0cHRM\0cICP\0mDCV\0cLLI\0pHYs";

void keep_chunks(png_structp png) {
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, reinterpret_cast<png_const_bytep>(kept_chunks),
                              sizeof kept_chunks / 5);
}

// libpng asks only that its error handler does not return, so an exception serves in place of longjmp.
[[noreturn]] void on_error(png_structp, png_const_charp cause) { fail(Fault::format, "bad PNG: {}", cause); }
void on_warning(png_structp, png_const_charp) {}

struct Decoder {
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, on_error, on_warning);
  png_infop info = png_create_info_struct(png);
  ~Decoder() { png_destroy_read_struct(&png, &info, nullptr); }
};

struct Encoder {
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, on_error, on_warning);
  png_infop info = png_create_info_struct(png);
  ~Encoder() { png_destroy_write_struct(&png, &info); }
};

void take_bytes(png_structp png, png_bytep to, std::size_t count) {
  Bytes& rest = *static_cast<Bytes*>(png_get_io_ptr(png));
  if (count > rest.size()) fail(Fault::format, "the file is cut off");
  std::memcpy(to, rest.data(), count);
  rest = rest.subspan(count);
}

void append_bytes(png_structp png, png_bytep from, std::size_t count) {
  auto& file = *static_cast<std::vector<std::byte>*>(png_get_io_ptr(png));
  const auto bytes = std::as_bytes(std::span(from, count));
  file.insert(file.end(), bytes.begin(), bytes.end());
}

ColourTags read_tags(png_structp png, png_infop info, bool in_colour) {
  ColourTags tags;
  png_charp name = nullptr;
  png_bytep profile = nullptr;
  png_uint_32 length = 0;
  int compression = 0;
  // A profile for grey does not describe the RGB picture that we make of it.
  if (in_colour && png_get_iCCP(png, info, &name, &compression, &profile, &length) != 0) {
    tags.icc_profile.assign(profile, profile + length);
  }
  png_unknown_chunkp chunks = nullptr;
  const int count = png_get_unknown_chunks(png, info, &chunks);
  for (const png_unknown_chunk& chunk : std::span(chunks, count)) {
    tags.png_chunks.push_back(
        {reinterpret_cast<const char*>(chunk.name), {chunk.data, chunk.data + chunk.size}});
  }
  return tags;
}

}  // namespace

Picture decode_png(Bytes file) {
  const Decoder decoder;
  const auto [png, info] = std::pair(decoder.png, decoder.info);
  if (info == nullptr) throw std::bad_alloc();
  png_set_read_fn(png, &file, take_bytes);
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // ours are lower, and have a better message
  keep_chunks(png);
  png_read_info(png, info);

  const Size size = checked_size(png_get_image_width(png, info), png_get_image_height(png, info));
  const int type = png_get_color_type(png, info);
  Picture picture(size, png_get_bit_depth(png, info) == 16 ? Samples::u16 : Samples::u8);
  picture.has_alpha = (type & PNG_COLOR_MASK_ALPHA) != 0 || png_get_valid(png, info, PNG_INFO_tRNS) != 0;
  picture.tags = read_tags(png, info, (type & PNG_COLOR_MASK_COLOR) != 0);

  png_set_expand(png);
  png_set_gray_to_rgb(png);
  png_set_add_alpha(png, 0xFFFF, PNG_FILLER_AFTER);
  if (std::endian::native == std::endian::little) png_set_swap(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  for (int row = 0; row < passes * size.height; ++row) {
    png_read_row(png, reinterpret_cast<png_bytep>(picture.row(row % size.height)), nullptr);
  }
  png_read_end(png, info);

  png_bytep exif = nullptr;
  png_uint_32 length = 0;
  png_get_eXIf_1(png, info, &length, &exif);
  return upright(std::move(picture), {exif, length});
}

std::vector<std::byte> encode_png(const Picture& picture) {
  std::vector<std::byte> file;
  const Encoder encoder;
  const auto [png, info] = std::pair(encoder.png, encoder.info);
  if (info == nullptr) throw std::bad_alloc();
  png_set_write_fn(png, &file, append_bytes, [](png_structp) {});
  png_set_benign_errors(png, 1);  // a profile that libpng dislikes is left out; the picture is still written
  png_set_compression_level(png, 3);  // deflate takes far longer than the network does on a GPU
  png_set_IHDR(png, info, picture.size().width, picture.size().height,
               picture.samples() == Samples::u16 ? 16 : 8,
               picture.has_alpha ? PNG_COLOR_TYPE_RGB_ALPHA : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  if (const auto& profile = picture.tags.icc_profile; !profile.empty()) {
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
    png_set_iCCP(png, info, "ICC profile", PNG_COMPRESSION_TYPE_BASE, profile.data(), profile.size());
  }
  png_write_info(png, info);
  for (const auto& [name, data] : picture.tags.png_chunks) {
    png_write_chunk(png, reinterpret_cast<png_const_bytep>(name.c_str()), data.data(), data.size());
  }

  if (!picture.has_alpha) png_set_filler(png, 0, PNG_FILLER_AFTER);
  if (std::endian::native == std::endian::little) png_set_swap(png);
  for (int y = 0; y < picture.size().height; ++y) {
    png_write_row(png, reinterpret_cast<png_const_bytep>(picture.row(y)));
  }
  png_write_end(png, nullptr);
  return file;
}

}  // namespace relume::files
