#include "files/picture_file.hpp"

#include <fmt/ranges.h>

#include "files/cropping.hpp"
#include "files/formats/exr.hpp"
#include "files/interrupt.hpp"

namespace relume::files {
namespace {

namespace fs = std::filesystem;

Picture decode(const fs::path& path, std::string content, const std::vector<std::string>& layers) {
  if (content.empty()) fail(Fault::format, "the file is empty");
  const Format* format = format_of_content(content);
  if (const Format* named = format_of_name(path);
      named != nullptr && named->recognises == nullptr && format == nullptr) {
    format = named;
  }
  if (format == nullptr) fail(Fault::format, "not a picture in a format that relume reads");
  if (format->decode == nullptr) fail(Fault::unsupported, "this build of relume has no {}", format->name);
  if (is_animation(content)) fail(Fault::unsupported, "it is an animation, not one picture");
  Picture picture = format->decode({std::make_shared<const std::string>(std::move(content)), layers});
  std::erase_if(picture.metadata.texts,
                [](const Metadata::Text& text) { return text.value.starts_with(job_mark_start); });
  return picture;
}

// A header may show that a large file is past the limits, which then need not be read.
void check_start(const fs::path& path) {
  constexpr std::size_t large = std::size_t{64} << 20, start = std::size_t{1} << 20;
  if (std::error_code error; fs::file_size(path, error) < large || error) return;
  try {
    about_file(path, [&] { decode(path, read_file(path, start), {}); });
  } catch (const Failure& failure) {
    if (failure.fault() == Fault::unsupported) throw;
  }
}

bool holds_colour(const Format& format, const Picture& picture) {
  const ColourSpace& space = picture.colour;
  if (space.transfer == Transfer::profile) return format.holds(Holds::icc_profile);
  if (picture.samples() == Samples::f32)
    return format.holds(Holds::chromaticities) || are_close(space.primaries, bt709_primaries);
  return space.is_srgb() || (format.holds(Holds::png_chunks) && !space.png_chunks.empty()) ||
         (format.holds(Holds::code_points) && code_points_of(space));
}

// The picture's own kind, else the nearest.
Samples samples_for(const Format& format, const Picture& picture) {
  for (const Samples samples : {picture.samples(), Samples::u16, Samples::u8}) {
    if (format.stores(samples)) return samples;
  }
  return Samples::f32;
}

std::vector<std::string> left_out_by(const Format& format, const Picture& picture) {
  const Metadata& metadata = picture.metadata;
  std::vector<std::string> parts = metadata.unread;
  const auto name_if = [&](bool present, bool held, const char* name) {
    if (present && !held) parts.emplace_back(name);
  };
  const auto name_block = [&](const std::string& block, Holds place, const char* name) {
    name_if(!block.empty(), format.holds(place) && block.size() <= format.largest_block, name);
  };
  name_if(!format.holds(Holds::alpha) && has_transparency(picture), false, "transparency");
  name_if(picture.colour.is_hdr(),
          holds_colour(format, picture) || samples_for(format, picture) == Samples::f32,
          "light beyond white");
  name_block(metadata.exif, Holds::exif, "EXIF");
  name_block(metadata.xmp, Holds::xmp, "XMP");
  name_block(metadata.photoshop, Holds::photoshop, "IPTC and Photoshop data");
  name_if(!metadata.texts.empty(), format.holds(Holds::texts), "text");
  name_if(metadata.pixels_per_inch.has_value(), format.holds(Holds::resolution), "the print size");
  return parts;
}

std::string encode(const Format& format, const Picture& picture, View view) {
  const Samples samples = samples_for(format, picture);
  if (picture.placement && !(format.holds(Holds::layers) && picture.origin)) {
    return encode(format, in_window(picture, picture.frame()), view);
  }
  if (!holds_colour(format, picture)) return format.encode(in_standard_colours(picture, samples, view));
  return samples == picture.samples() ? format.encode(picture)
                                      : format.encode(converted(picture, samples, view));
}

}  // namespace

Picture read_picture(const fs::path& path, const std::vector<std::string>& layers) {
  check_start(path);
  std::string content = read_file(path);
  return about_file(path, [&] { return decode(path, std::move(content), layers); });
}

Guide read_guide(const fs::path& path, Content content, const std::string& layer) {
  const auto file = std::make_shared<const std::string>(read_file(path));
  return about_file(path, [&] {
    if (format_of_content(*file) != format_of_name("guide.exr"))
      fail(Fault::format, "a guide must be an OpenEXR file");
    auto guide = ExrFile(file).read_guide({.content = content, .name = layer, .only_content = true});
    if (!guide && content == Content::normals)
      fail(Fault::format, "it has no layer of normals, in RGB or XYZ");
    const char* what = content == Content::depth ? "depth" : "motion";
    if (!guide) fail(Fault::format, "cannot tell which layer is the {0} (see --{0}-layer)", what);
    return std::move(*guide);
  });
}

std::string write_picture(const fs::path& path, const Picture& picture, View view) {
  const Format& format = *about_file(path, [&] { return &format_to_write(path); });
  const std::string file = about_file(path, [&] { return encode(format, picture, view); });
  const DelayInterrupts until_written;
  write_file(path, std::as_bytes(std::span(file)));
  return fmt::format("{}", fmt::join(left_out_by(format, picture), ", "));
}

void check_writable(const fs::path& path) {
  const DelayInterrupts until_removed;
  const AtomicFile trial(path);
}

}  // namespace relume::files
