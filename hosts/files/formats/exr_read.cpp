#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>

#include <algorithm>
#include <mutex>

#include "files/formats/exr.hpp"
#include "files/formats/exr_stream.hpp"

namespace relume::files {
namespace {

bool is_deep(const Imf::Header& header) { return header.hasType() && Imf::isDeepData(header.type()); }

Imf::Slice slice_of(Imf::PixelType type, const void* first, const Box& window, std::size_t step) {
  return Imf::Slice::Make(type, first, window, step, step * size_of(window).width);
}

// The layer's channels as interleaved floats, `lanes` to a pixel.
void read_floats(Imf::MultiPartInputFile& file, const ExrLayer& layer, float* values, std::size_t lanes) {
  const Box window = file.header(layer.part).dataWindow();
  Imf::FrameBuffer buffer;
  for (const std::string& channel : layer.channels) {
    buffer.insert(channel, slice_of(Imf::FLOAT, values++, window, lanes * sizeof(float)));
  }
  Imf::InputPart part(file, layer.part);
  part.setFrameBuffer(buffer);
  part.readPixels(window.min.y, window.max.y);
}

// Luminance with subsampled chroma: the library's RGBA interface turns it into RGB.
void read_chroma(MemoryInput& stream, Picture& picture) {
  Imf::RgbaInputFile file(stream);
  const Box window = file.dataWindow();
  std::vector<Imf::Rgba> row(picture.size().width);
  file.setFrameBuffer(Imf::ComputeBasePointer(row.data(), Imath::V2i(window.min.x, 0), row.size()), 1, 0);
  float* sample = picture.pixels<float>().data();
  for (int y = window.min.y; y <= window.max.y; ++y) {
    file.readPixels(y);
    for (const Imf::Rgba& pixel : row) {
      for (const float value : {pixel.r, pixel.g, pixel.b, pixel.a}) *sample++ = value;
    }
  }
}

std::optional<Placement> placement_of(const Imf::Header& header) {
  const Box &data = header.dataWindow(), &frame = header.displayWindow();
  if (data == frame) return std::nullopt;
  return Placement{
      {frame.size().x + 1, frame.size().y + 1}, data.min.x - frame.min.x, data.min.y - frame.min.y};
}

void describe(const Imf::Header& header, Picture& picture) {
  picture.placement = placement_of(header);
  picture.colour.transfer = Transfer::linear;
  if (Imf::hasChromaticities(header)) {
    const auto& [red, green, blue, white] = Imf::chromaticities(header);
    picture.colour.primaries = {red.x, red.y, green.x, green.y, blue.x, blue.y, white.x, white.y};
  }
  if (Imf::hasXDensity(header)) {
    picture.metadata.pixels_per_inch = {Imf::xDensity(header),
                                        Imf::xDensity(header) * header.pixelAspectRatio()};
  }
  for (auto attribute = header.begin(); attribute != header.end(); ++attribute) {
    const std::string name = attribute.name();
    const auto* text = dynamic_cast<const Imf::StringAttribute*>(&attribute.attribute());
    const bool of_layout = name == "name" || name == "type" || name == "view" ||
                           name == "BlenderMultiChannel" || name.starts_with("cryptomatte/");
    if (text != nullptr && !text->value().empty() && !of_layout)
      picture.metadata.texts.push_back({name, text->value()});
  }
}

Picture read_colour(const std::shared_ptr<const ExrFile>& file, const ExrLayer& layer) {
  return with_stream(file->bytes(), [&](MemoryInput& stream) {
    Imf::MultiPartInputFile input(stream);
    const Imf::Header& header = input.header(layer.part);
    Picture picture(size_of(header.dataWindow()), Samples::f32);
    picture.has_alpha = layer.has_alpha();
    picture.origin = std::make_shared<ExrLayerSource>(file, layer);
    describe(header, picture);
    if (has_chroma(header, layer)) {
      with_stream(file->bytes(), [&](MemoryInput& again) { read_chroma(again, picture); });
      return picture;
    }
    const auto values = picture.pixels<float>();
    read_floats(input, layer, values.data(), 4);
    for (std::size_t at = 0; at < values.size(); at += 4) {
      values[at + 3] = layer.has_alpha() ? values[at + layer.channels.size() - 1] : 1;
      if (layer.is_grey()) values[at + 1] = values[at + 2] = values[at];
    }
    return picture;
  });
}

}  // namespace

ExrFile::ExrFile(std::shared_ptr<const std::string> content) : content_(std::move(content)) {
  // The library sizes its tables from the header, so it must know the limit before it reads one.
  static std::once_flag limits;
  std::call_once(limits, [] {
    Imf::Header::setMaxImageSize(largest_side, largest_side);
    Imf::Header::setMaxTileSize(largest_side, largest_side);
  });
  with_stream(bytes(), [&](MemoryInput& stream) {
    const Imf::MultiPartInputFile input(stream);
    for (int index = 0; index < input.parts(); ++index) {
      const Imf::Header& header = input.header(index);
      size_of(header.dataWindow());
      if (!input.partComplete(index)) fail_as_cut_off();
      ExrPart& part = parts_.emplace_back(input.parts() > 1 ? header.name() : "");
      if (Imf::hasMultiView(header)) part.views = Imf::multiView(header);
      if (header.hasView()) part.views = {header.view()};
      if (is_deep(header)) continue;
      for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
        part.channels.emplace_back(channel.name());
      }
    }
  });
}

std::optional<Guide> ExrFile::read_guide(const LayerQuery& query) const {
  const auto found = find_layer(parts_, query);
  if (!found) return std::nullopt;
  return with_stream(bytes(), [&](MemoryInput& stream) {
    Imf::MultiPartInputFile input(stream);
    const Imf::Header& header = input.header(found->part);
    const Size size = size_of(header.dataWindow());
    Guide guide{size, std::vector<float>(size.area() * found->channels.size()), placement_of(header)};
    read_floats(input, *found, guide.values.data(), found->channels.size());
    return guide;
  });
}

Picture decode_exr(const StoredPicture& file) {
  const auto exr = std::make_shared<const ExrFile>(file.content);
  const std::vector<ExrLayer> layers = find_colour_layers(exr->parts(), file.layers);
  Picture picture = read_colour(exr, layers[0]);
  for (const ExrLayer& layer : std::span(layers).subspan(1))
    picture.other_layers.push_back(read_colour(exr, layer));
  return picture;
}

}  // namespace relume::files
