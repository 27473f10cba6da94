#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfStandardAttributes.h>
#include <ImfStringAttribute.h>
#include <ImfTiledOutputPart.h>

#include <algorithm>

#include "pictures.hpp"

namespace relume::test {
namespace {

Imf::Header header_of(const ExrSpec& part, Size frame) {
  Imf::Header header(frame.width, frame.height);
  const Imath::V2i origin(part.origin[0], part.origin[1]);
  header.dataWindow() = {origin, origin + Imath::V2i(part.size.width - 1, part.size.height - 1)};
  header.setType(part.tiled ? Imf::TILEDIMAGE : Imf::SCANLINEIMAGE);
  if (part.tiled) header.setTileDescription(Imf::TileDescription(8, 8));
  if (part.lossy) header.compression() = Imf::B44_COMPRESSION;
  if (!part.name.empty()) header.setName(part.name);
  header.insert("comments", Imf::StringAttribute(part.comment));
  if (!part.views.empty()) Imf::addMultiView(header, part.views);
  for (const auto& [name, values] : part.channels) {
    header.channels().insert(name, Imf::Channel(part.half ? Imf::HALF : Imf::FLOAT));
  }
  return header;
}

}  // namespace

ExrSpec exr_part(const std::string& name, Size size, const std::vector<std::string>& channels) {
  ExrSpec part{.name = name, .size = size};
  for (std::uint16_t bits = 0x2000; const std::string& channel : channels) {
    for (std::size_t at = 0; at < size.area(); ++at)
      part.channels[channel].push_back(half(half::FromBits, bits++));
  }
  return part;
}

void save_exr(const std::filesystem::path& path, const std::vector<ExrSpec>& parts) {
  std::vector<Imf::Header> headers;
  const Size frame = parts[0].frame.area() > 0 ? parts[0].frame : parts[0].size;
  std::ranges::transform(parts, std::back_inserter(headers),
                         [&](const ExrSpec& part) { return header_of(part, frame); });
  Imf::MultiPartOutputFile file(path.c_str(), headers.data(), static_cast<int>(headers.size()));
  for (int index = 0; index < file.parts(); ++index) {
    const ExrSpec& part = parts[index];
    const Imath::Box2i window = headers[index].dataWindow();
    std::vector<std::vector<half>> halves;
    Imf::FrameBuffer buffer;
    for (const auto& [name, values] : part.channels) {
      halves.emplace_back(values.begin(), values.end());
      buffer.insert(name, part.half ? Imf::Slice::Make(Imf::HALF, halves.back().data(), window)
                                    : Imf::Slice::Make(Imf::FLOAT, values.data(), window));
    }
    if (part.tiled) {
      Imf::TiledOutputPart output(file, index);
      output.setFrameBuffer(buffer);
      output.writeTiles(0, output.numXTiles() - 1, 0, output.numYTiles() - 1);
    } else {
      Imf::OutputPart output(file, index);
      output.setFrameBuffer(buffer);
      output.writePixels(part.size.height);
    }
  }
}

std::vector<ExrSpec> load_exr(const std::filesystem::path& path) {
  Imf::MultiPartInputFile file(path.c_str());
  std::vector<ExrSpec> parts;
  for (int index = 0; index < file.parts(); ++index) {
    const Imf::Header& header = file.header(index);
    const Imath::Box2i window = header.dataWindow();
    const auto* comment = header.findTypedAttribute<Imf::StringAttribute>("comments");
    ExrSpec part{.name = header.hasName() ? header.name() : "",
                 .size = {window.size().x + 1, window.size().y + 1},
                 .origin = {window.min.x, window.min.y},
                 .tiled = header.hasTileDescription(),
                 .lossy = header.compression() == Imf::B44_COMPRESSION,
                 .comment = comment != nullptr ? comment->value() : ""};
    Imf::FrameBuffer buffer;
    for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
      part.half = channel.channel().type == Imf::HALF;
      auto& values = part.channels[channel.name()] = std::vector<float>(part.size.area());
      buffer.insert(channel.name(), Imf::Slice::Make(Imf::FLOAT, values.data(), window));
    }
    Imf::InputPart input(file, index);
    input.setFrameBuffer(buffer);
    input.readPixels(window.min.y, window.max.y);
    parts.push_back(std::move(part));
  }
  return parts;
}

}  // namespace relume::test
