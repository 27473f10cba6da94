#include <png.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "files/conversion.hpp"
#include "files/formats/byte_order.hpp"
#include "files/formats/codecs.hpp"
#include "files/formats/exif.hpp"

namespace relume::files {
namespace {

// Chunks that say how to show the pixels. libpng is told to treat them as unknown, which keeps their bytes.
constexpr char colour_chunks[] = "sRGB\0gAMA\0cHRM\0cICP\0mDCV\0cLLI\0mDCv\0cLLi";
constexpr std::string_view xmp_key = "XML:com.adobe.xmp";
constexpr double inches_per_metre = 1 / 0.0254;

void keep_chunks(png_structp png) {
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, nullptr, 0);
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, bytes_of(colour_chunks),
                              sizeof colour_chunks / 5);
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, bytes_of("pHYs"), 1);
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
  auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (count > rest.size()) fail_as_cut_off();
  std::memcpy(to, rest.data(), count);
  rest.remove_prefix(count);
}

void append_bytes(png_structp png, png_bytep from, std::size_t count) {
  *static_cast<std::string*>(png_get_io_ptr(png)) += text_of(from, count);
}

const std::string* find_chunk(const std::vector<PngChunk>& chunks, std::string_view name) {
  const auto found = std::ranges::find(chunks, name, &PngChunk::name);
  return found == chunks.end() ? nullptr : &found->data;
}

// In the order of precedence that the standard gives them.
ColourSpace colour_space_from(const std::vector<PngChunk>& chunks, std::string_view icc_profile) {
  const auto fraction = [](const std::string& data, std::size_t index) {
    return static_cast<float>(big_endian.get(data, 4 * index, 4)) / 100000;
  };
  ColourSpace space;
  if (const std::string* codes = find_chunk(chunks, "cICP"); codes != nullptr && codes->size() == 4) {
    space = colour_space_of({(*codes)[0], (*codes)[1]});
  } else if (!icc_profile.empty()) {
    space.transfer = Transfer::profile;
  } else if (find_chunk(chunks, "sRGB") == nullptr) {
    if (const std::string* gamma = find_chunk(chunks, "gAMA"); gamma != nullptr && fraction(*gamma, 0) > 0) {
      // Programs write 1 / 2.2 for sRGB.
      space.gamma = 1 / fraction(*gamma, 0);
      if (std::abs(space.gamma - 2.2F) > 0.05F)
        space.transfer = space.gamma == 1 ? Transfer::linear : Transfer::gamma;
    }
    if (const std::string* corners = find_chunk(chunks, "cHRM");
        corners != nullptr && fraction(*corners, 1) > 0) {
      for (std::size_t index = 0; index < 8; ++index)
        space.primaries[index] = fraction(*corners, (index + 2) % 8);
    }
  }
  space.icc_profile = icc_profile;
  space.png_chunks = chunks;
  return space;
}

void read_colour_and_chunks(png_structp png, png_infop info, Picture& picture, bool grey) {
  std::vector<PngChunk> of_colour;
  png_unknown_chunkp chunks = nullptr;
  const int count = png_get_unknown_chunks(png, info, &chunks);
  for (const png_unknown_chunk& stored : std::span(chunks, count)) {
    PngChunk chunk{reinterpret_cast<const char*>(stored.name),
                   std::string(text_of(stored.data, stored.size))};
    const bool safe_to_copy = (stored.name[3] & 0x20) != 0;
    if (text_of(colour_chunks, sizeof colour_chunks).find(chunk.name) != std::string_view::npos) {
      of_colour.push_back(std::move(chunk));
    } else if (chunk.name == "pHYs" && big_endian.get(chunk.data, 8, 1) == PNG_RESOLUTION_METER) {
      picture.metadata.pixels_per_inch = {big_endian.get(chunk.data, 0, 4) / inches_per_metre,
                                          big_endian.get(chunk.data, 4, 4) / inches_per_metre};
    } else if (safe_to_copy) {
      picture.metadata.png_chunks.push_back(std::move(chunk));
    }
  }

  png_charp name = nullptr;
  png_bytep profile = nullptr;
  png_uint_32 length = 0;
  int compression = 0;
  png_get_iCCP(png, info, &name, &compression, &profile, &length);
  if (grey && length > 0) return grey_to_srgb(picture, text_of(profile, length));
  picture.colour = colour_space_from(of_colour, text_of(profile, length));
}

void read_texts(png_structp png, png_infop info, Metadata& metadata) {
  png_textp texts = nullptr;
  const int count = png_get_text(png, info, &texts, nullptr);
  for (const png_text& text : std::span(texts, count)) {
    if (text.key == xmp_key) {
      metadata.xmp = text.text;
    } else {
      metadata.texts.push_back({text.key, text.text, text.compression < PNG_ITXT_COMPRESSION_NONE});
    }
  }
}

void write_chunks(png_structp png, const Picture& picture) {
  const auto write = [&](const std::string& name, const std::string& data) {
    png_write_chunk(png, bytes_of(name), bytes_of(data), data.size());
  };
  const auto write_text = [&](std::string key, const std::string& value, bool latin1) {
    const bool ascii = std::ranges::none_of(value, [](char letter) { return (letter & 0x80) != 0; });
    key = key.substr(0, PNG_KEYWORD_MAX_LENGTH);
    if (key != xmp_key && (latin1 || ascii)) return write("tEXt", key + '\0' + value);
    write("iTXt", key + std::string(5, '\0') + value);  // not compressed, and in no particular language
  };
  for (const auto& [name, data] : picture.colour.png_chunks) write(name, data);
  const auto codes = code_points_of(picture.colour);
  if (picture.colour.png_chunks.empty() && codes && !picture.colour.is_srgb()) {
    write("cICP", {static_cast<char>(codes->primaries), static_cast<char>(codes->transfer), 0, 1});
  }

  const Metadata& metadata = picture.metadata;
  if (const auto& density = metadata.pixels_per_inch) {
    const auto per_metre = [](double per_inch) {
      return big_endian.bytes_of(4, std::lround(per_inch * inches_per_metre));
    };
    write("pHYs", per_metre((*density)[0]) + per_metre((*density)[1]) + '\1');
  }
  for (const auto& [name, data] : metadata.png_chunks) write(name, data);
  if (!metadata.exif.empty()) write("eXIf", metadata.exif);
  if (!metadata.xmp.empty()) write_text(std::string(xmp_key), metadata.xmp, false);
  for (const auto& [key, value, latin1] : metadata.texts) write_text(key, value, latin1);
  if (!metadata.job_mark.empty()) write_text("relume", metadata.job_mark, true);
}

}  // namespace

// The chunk that counts the frames comes before the pixels.
bool is_animated_png(std::string_view start) {
  for (std::size_t at = 8; at + 12 <= start.size(); at += std::size_t{12} + big_endian.get(start, at, 4)) {
    if (start.substr(at + 4, 4) == "acTL") return big_endian.get(start, at + 8, 4) > 1;
    if (start.substr(at + 4, 4) == "IDAT") break;
  }
  return false;
}

Picture decode_png(const StoredPicture& file) {
  std::string_view rest = file.bytes();
  const Decoder decoder;
  const auto [png, info] = std::pair(decoder.png, decoder.info);
  if (info == nullptr) throw std::bad_alloc();
  png_set_read_fn(png, &rest, take_bytes);
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // ours are lower, and have a better message
  keep_chunks(png);
  png_read_info(png, info);

  const Size size = checked_size(png_get_image_width(png, info), png_get_image_height(png, info));
  const int type = png_get_color_type(png, info);
  Picture picture(size, png_get_bit_depth(png, info) == 16 ? Samples::u16 : Samples::u8);
  picture.has_alpha = (type & PNG_COLOR_MASK_ALPHA) != 0 || png_get_valid(png, info, PNG_INFO_tRNS) != 0;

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
  picture.metadata.exif = text_of(exif, length);
  read_texts(png, info, picture.metadata);
  read_colour_and_chunks(png, info, picture, (type & PNG_COLOR_MASK_COLOR) == 0);
  return upright(std::move(picture));
}

std::string encode_png(const Picture& picture) {
  std::string file;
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
  if (const auto& profile = picture.colour.icc_profile; !profile.empty()) {
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
    png_set_iCCP(png, info, "ICC profile", PNG_COMPRESSION_TYPE_BASE, bytes_of(profile), profile.size());
  }
  png_write_info(png, info);
  write_chunks(png, picture);

  if (!picture.has_alpha) png_set_filler(png, 0, PNG_FILLER_AFTER);
  if (std::endian::native == std::endian::little) png_set_swap(png);
  for (int y = 0; y < picture.size().height; ++y) {
    png_write_row(png, reinterpret_cast<png_const_bytep>(picture.row(y)));
  }
  png_write_end(png, nullptr);
  return file;
}

}  // namespace relume::files
