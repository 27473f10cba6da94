#pragma once

#include <filesystem>
#include <initializer_list>

#include "files/picture.hpp"

// The table of picture formats. A new one is a row in formats.cpp, and its functions in codecs.hpp.
namespace relume::files {

// A picture file in memory.
struct StoredPicture {
  std::shared_ptr<const std::string> content;
  std::vector<std::string> layers;  // the user's choice, if any

  [[nodiscard]] std::string_view bytes() const { return *content; }
  [[nodiscard]] const std::uint8_t* data() const {
    return reinterpret_cast<const std::uint8_t*>(content->data());
  }
  [[nodiscard]] std::size_t size() const { return content->size(); }
};

// What a written file keeps.
enum class Holds {
  alpha,
  icc_profile,
  code_points,
  chromaticities,
  png_chunks,
  layers,  // and windows
  exif,
  xmp,
  photoshop,
  texts,
  resolution,
};

struct Format {
  std::string_view name;
  std::vector<std::string_view> extensions;       // the usual one first
  bool (*recognises)(std::string_view start);     // none: only the extension tells
  Picture (*decode)(const StoredPicture& file);   // none: not in this build
  std::string (*encode)(const Picture& picture);  // none: only read
  std::vector<Samples> samples;
  std::vector<Holds> held;
  std::size_t largest_block = std::string::npos;  // of EXIF, XMP or Photoshop data

  [[nodiscard]] bool stores(Samples kind) const;
  [[nodiscard]] bool holds(Holds part) const;
};

const std::vector<Format>& formats();

// Null if there is none.
const Format* format_of_content(std::string_view start);
const Format* format_of_name(const std::filesystem::path& path);

// Fails, naming the extensions that would do, unless the name is that of a format which can be written.
const Format& format_to_write(const std::filesystem::path& path);

// Without their dots: the usual one of each format that can be written, or all.
std::vector<std::string> written_extensions(bool all);

std::string lower_extension(const std::filesystem::path& path);

// Files that start like a picture, and are video.
bool is_animation(std::string_view start);
bool is_motion_jpeg(const std::filesystem::path& path, std::string_view start);

}  // namespace relume::files
