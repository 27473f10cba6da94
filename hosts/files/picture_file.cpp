#include "files/picture_file.hpp"

#include <cctype>

#include "files/exr.hpp"
#include "files/interrupt.hpp"
#include "files/jpeg.hpp"
#include "files/png.hpp"

namespace relume::files {
namespace {

std::vector<std::byte> encode(const Picture& picture, Format format) {
  const Samples samples = format == Format::exr                                        ? Samples::f32
                          : format == Format::jpeg || picture.samples() == Samples::u8 ? Samples::u8
                                                                                       : Samples::u16;
  const auto encoder = format == Format::exr ? encode_exr : format == Format::png ? encode_png : encode_jpeg;
  return samples == picture.samples() ? encoder(picture) : encoder(converted(picture, samples));
}

}  // namespace

std::string lower_extension(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return extension;
}

std::optional<Format> format_of_content(Bytes file) {
  const std::string_view start(reinterpret_cast<const char*>(file.data()), file.size());
  if (start.starts_with("\x89PNG")) return Format::png;
  if (start.starts_with("\xFF\xD8\xFF")) return Format::jpeg;
  if (start.starts_with("v/1\x01")) return Format::exr;
  return std::nullopt;
}

std::optional<Format> format_of_name(const std::filesystem::path& path) {
  const std::string extension = lower_extension(path);
  if (extension == ".png") return Format::png;
  if (extension == ".jpg" || extension == ".jpeg") return Format::jpeg;
  if (extension == ".exr") return Format::exr;
  return std::nullopt;
}

std::string_view extension_of(Format format) {
  return format == Format::png ? ".png" : format == Format::jpeg ? ".jpg" : ".exr";
}

Picture read_picture(const std::filesystem::path& path, const std::string& layer) {
  auto file = std::make_unique<MappedFile>(path);
  return about_file(path, [&] {
    if (file->bytes().empty()) fail(Fault::format, "the file is empty");
    const auto format = format_of_content(file->bytes());
    if (!format) fail(Fault::format, "not a PNG, JPEG or OpenEXR picture");
    if (format == Format::png) return decode_png(file->bytes());
    if (format == Format::jpeg) return decode_jpeg(file->bytes());
    return ExrFile::read_colour(std::make_shared<ExrFile>(std::move(file)), layer);
  });
}

Guide read_guide(const std::filesystem::path& path, Content content, const std::string& layer) {
  auto file = std::make_unique<MappedFile>(path);
  return about_file(path, [&] {
    if (format_of_content(file->bytes()) != Format::exr)
      fail(Fault::format, "a guide must be an OpenEXR file");
    auto guide = ExrFile(std::move(file)).read_guide(content, layer);
    const char* what = content == Content::depth ? "depth" : "motion";
    if (!guide) fail(Fault::format, "cannot tell which layer is the {0} (see --{0}-layer)", what);
    return std::move(*guide);
  });
}

void write_picture(const std::filesystem::path& path, const Picture& picture) {
  const auto file = about_file(path, [&] {
    const auto format = format_of_name(path);
    if (!format) fail(Fault::invalid_argument, "a picture's name must end in .png, .jpg or .exr");
    return encode(picture, *format);
  });
  const DelayInterrupts until_written;
  write_file(path, file);
}

void check_writable(const std::filesystem::path& path) {
  const DelayInterrupts until_removed;
  const AtomicFile trial(path);
}

}  // namespace relume::files
