#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "files/exr.hpp"
#include "files/exr_stream.hpp"

namespace relume::files {
namespace {

bool is_deep(const Imf::Header& header) { return header.hasType() && Imf::isDeepData(header.type()); }

Imf::Slice slice_of(Imf::PixelType type, const void* first, const Window& window, std::size_t step) {
  return Imf::Slice::Make(type, first, window, step, step * size_of(window).width);
}

// The layer's channels as interleaved floats, `lanes` to a pixel.
void read_floats(Imf::MultiPartInputFile& file, const ExrLayer& layer, float* values, std::size_t lanes) {
  const Window window = file.header(layer.part).dataWindow();
  Imf::FrameBuffer buffer;
  for (const std::string& channel : layer.channels) {
    buffer.insert(channel, slice_of(Imf::FLOAT, values++, window, lanes * sizeof(float)));
  }
  Imf::InputPart part(file, layer.part);
  part.setFrameBuffer(buffer);
  part.readPixels(window.min.y, window.max.y);
}

// Grey, or luminance with subsampled chroma: the library's RGBA interface turns both into RGB.
Picture read_luminance(MemoryInput& stream) {
  Imf::RgbaInputFile file(stream);
  const Window window = file.dataWindow();
  Picture picture(size_of(window), Samples::f32);
  picture.has_alpha = (file.channels() & Imf::WRITE_A) != 0;
  std::vector<Imf::Rgba> row(picture.size().width);
  file.setFrameBuffer(Imf::ComputeBasePointer(row.data(), Imath::V2i(window.min.x, 0), row.size()), 1, 0);
  float* sample = picture.pixels<float>().data();
  for (int y = window.min.y; y <= window.max.y; ++y) {
    file.readPixels(y);
    for (const Imf::Rgba& pixel : row) {
      for (const float value : {pixel.r, pixel.g, pixel.b, pixel.a}) *sample++ = value;
    }
  }
  return picture;
}

Guide moved_to(const Window& to, const Guide& guide, const Window& from, std::size_t lanes, float outside) {
  Guide result{size_of(to), std::vector(size_of(to).area() * lanes, outside)};
  const auto index = [lanes](const Window& window, int x, int y) {
    return (static_cast<std::size_t>(y - window.min.y) * size_of(window).width + (x - window.min.x)) * lanes;
  };
  const int left = std::max(from.min.x, to.min.x);
  const int right = std::min(from.max.x, to.max.x);
  for (int y = std::max(from.min.y, to.min.y); left <= right && y <= std::min(from.max.y, to.max.y); ++y) {
    std::copy_n(&guide.values[index(from, left, y)], (right - left + 1) * lanes,
                &result.values[index(to, left, y)]);
  }
  return result;
}

}  // namespace

ExrFile::ExrFile(std::unique_ptr<MappedFile> file) : file_(std::move(file)) {
  // The library sizes its tables from the header, so it must know the limit before it reads one.
  static std::once_flag limits;
  std::call_once(limits, [] {
    Imf::Header::setMaxImageSize(largest_side, largest_side);
    Imf::Header::setMaxTileSize(largest_side, largest_side);
  });
  with_stream(*file_, [&](MemoryInput& stream) {
    const Imf::MultiPartInputFile input(stream);
    for (int index = 0; index < input.parts(); ++index) {
      const Imf::Header& header = input.header(index);
      size_of(header.dataWindow());
      if (!input.partComplete(index)) fail(Fault::format, "the file is cut off");
      ExrPart& part = parts_.emplace_back(input.parts() > 1 ? header.name() : "");
      if (is_deep(header)) continue;
      for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
        part.channels.emplace_back(channel.name());
      }
    }
  });
}

Picture ExrFile::read_colour(const std::shared_ptr<ExrFile>& file, const std::string& layer) {
  file->colour_ = find_layer(file->parts_, {.content = Content::colour, .name = layer, .only_content = true});
  if (!file->colour_) {
    if (std::ranges::count(file->parts_[0].channels, "Y") > 0)
      return with_stream(*file->file_, read_luminance);
    fail(Fault::format, "cannot tell which layer is the colour (see --layer); the file has {}",
         layer_names(file->parts_));
  }
  return with_stream(*file->file_, [&](MemoryInput& stream) {
    Imf::MultiPartInputFile input(stream);
    Picture picture(size_of(input.header(file->colour_->part).dataWindow()), Samples::f32);
    picture.has_alpha = file->colour_->channels.size() == 4;
    picture.origin = file;
    const auto values = picture.pixels<float>();
    read_floats(input, *file->colour_, values.data(), 4);
    for (std::size_t at = 3; !picture.has_alpha && at < values.size(); at += 4) values[at] = 1;
    return picture;
  });
}

std::optional<Guide> ExrFile::read_guide(Content content, const std::string& layer) const {
  const auto found = find_layer(parts_, {content, layer, colour_ ? colour_->name : "", !colour_});
  if (!found) return std::nullopt;
  return with_stream(*file_, [&](MemoryInput& stream) {
    Imf::MultiPartInputFile input(stream);
    const Window window = input.header(found->part).dataWindow();
    const std::size_t lanes = found->channels.size();
    Guide guide{size_of(window), std::vector<float>(size_of(window).area() * lanes)};
    read_floats(input, *found, guide.values.data(), lanes);
    const Window wanted = colour_ ? input.header(colour_->part).dataWindow() : window;
    if (wanted == window) return guide;
    return moved_to(wanted, guide, window, lanes, content == Content::depth ? INFINITY : 0);
  });
}

}  // namespace relume::files
