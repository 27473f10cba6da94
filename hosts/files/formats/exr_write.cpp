#include <ImfChannelList.h>
#include <ImfDeepScanLineInputPart.h>
#include <ImfDeepScanLineOutputPart.h>
#include <ImfDeepTiledInputPart.h>
#include <ImfDeepTiledOutputPart.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfStandardAttributes.h>
#include <ImfStdIO.h>
#include <ImfTiledInputPart.h>
#include <ImfTiledOutputPart.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "files/formats/exr.hpp"
#include "files/formats/exr_stream.hpp"

namespace relume::files {
namespace {

constexpr const char* mark_attribute = "relume";
constexpr std::size_t grey_lane = 4;  // the mean of the three colours

// The channels of one part on their way to a file, each in the type that it is stored in.
class Planes {
 public:
  explicit Planes(const Imf::Header& header) : header_(header) {
    for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
      const Imf::Channel& format = channel.channel();
      const Size size = size_of(header.dataWindow());
      const std::size_t step = format.type == Imf::HALF ? 2 : 4;
      const auto& plane = planes_.emplace_back(size.area() * step);
      buffer_.insert(channel.name(), Imf::Slice::Make(format.type, plane.data(), header.dataWindow(), step,
                                                      step * size.width, format.xSampling, format.ySampling));
      starts_[channel.name()] = planes_.back().data();
    }
  }

  void read(Imf::InputPart part) {
    part.setFrameBuffer(buffer_);
    part.readPixels(header_.dataWindow().min.y, header_.dataWindow().max.y);
  }

  void fill(const std::string& channel, const Picture& picture, std::size_t lane) {
    switch (header_.channels()[channel].type) {
      case Imf::HALF: fill_as<half>(channel, picture, lane, HALF_MAX); break;
      case Imf::FLOAT: fill_as<float>(channel, picture, lane, std::numeric_limits<float>::max()); break;
      default: fail(Fault::unsupported, "channel {} holds integers, not colour", printable(channel));
    }
  }

  void write(Imf::MultiPartOutputFile& file, int index) {
    if (header_.type() == Imf::TILEDIMAGE) {
      Imf::TiledOutputPart part(file, index);
      part.setFrameBuffer(buffer_);
      part.writeTiles(0, part.numXTiles() - 1, 0, part.numYTiles() - 1);
    } else {
      Imf::OutputPart part(file, index);
      part.setFrameBuffer(buffer_);
      part.writePixels(size_of(header_.dataWindow()).height);
    }
  }

 private:
  // A finite value stays finite, even in a type too narrow for it.
  template <class Sample>
  void fill_as(const std::string& channel, const Picture& picture, std::size_t lane, float largest) {
    auto* sample = reinterpret_cast<Sample*>(starts_.at(channel));
    const auto values = picture.pixels<float>();
    for (std::size_t at = 0; at < values.size(); at += 4) {
      const float value = lane == grey_lane
                              ? static_cast<float>((double{values[at]} + values[at + 1] + values[at + 2]) / 3)
                              : values[at + lane];
      *sample++ = Sample(std::isfinite(value) ? std::clamp(value, -largest, largest) : value);
    }
  }

  const Imf::Header& header_;
  std::vector<std::vector<std::byte>> planes_;
  std::map<std::string, std::byte*> starts_;
  Imf::FrameBuffer buffer_;
};

template <class Input, class Output>
void copy_as(Imf::MultiPartInputFile& from, Imf::MultiPartOutputFile& to, int index) {
  Input input(from, index);
  Output(to, index).copyPixels(input);
}

void copy_part(Imf::MultiPartInputFile& from, Imf::MultiPartOutputFile& to, int index) {
  const std::string& type = from.header(index).type();
  const auto copy = type == Imf::DEEPTILE ? copy_as<Imf::DeepTiledInputPart, Imf::DeepTiledOutputPart>
                    : type == Imf::DEEPSCANLINE
                        ? copy_as<Imf::DeepScanLineInputPart, Imf::DeepScanLineOutputPart>
                    : type == Imf::TILEDIMAGE ? copy_as<Imf::TiledInputPart, Imf::TiledOutputPart>
                                              : copy_as<Imf::InputPart, Imf::OutputPart>;
  copy(from, to, index);
}

// A lossy codec would wear the other channels down, and smaller levels or a preview would show the old
// colour.
void prepare_for_new_colour(Imf::Header& header) {
  if (header.compression() > Imf::PIZ_COMPRESSION) header.compression() = Imf::ZIP_COMPRESSION;
  if (header.hasTileDescription()) header.tileDescription().mode = Imf::ONE_LEVEL;
  Imf::Header kept;  // Header::erase leaks the attribute in OpenEXR 3.1
  for (auto attribute = header.begin(); attribute != header.end(); ++attribute) {
    const std::string_view name = attribute.name();
    if (name != "preview" && name != "chunkCount") kept.insert(attribute.name(), attribute.attribute());
  }
  header = kept;
}

// Subsampled chroma would lose some of the new detail.
void replace_chroma(Imf::Header& header) {
  Imf::ChannelList channels;
  for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
    const std::string_view name = channel.name();
    if (name != "Y" && name != "RY" && name != "BY") channels.insert(channel.name(), channel.channel());
  }
  for (const char* name : {"R", "G", "B"}) channels.insert(name, Imf::Channel(Imf::HALF));
  header.channels() = channels;
}

void fill_layer(Planes& planes, const Picture& picture, bool from_chroma) {
  const ExrLayer& layer = picture.origin->layer();
  if (layer.is_grey() && !from_chroma) return planes.fill(layer.channels[0], picture, grey_lane);
  for (std::size_t lane = 0; lane < 3; ++lane) {
    planes.fill(from_chroma ? std::string{"RGB"[lane]} : layer.channels[lane], picture, lane);
  }
}

// The picture's own file with new colour. Every other channel, part and attribute stays as it is.
void rewrite(const Picture& picture, Imf::OStream& result) {
  std::map<int, std::vector<const Picture*>> by_part{{picture.origin->layer().part, {&picture}}};
  for (const Picture& other : picture.other_layers) by_part[other.origin->layer().part].push_back(&other);

  with_stream(picture.origin->file().bytes(), [&](MemoryInput& stream) {
    Imf::MultiPartInputFile input(stream);
    std::vector<Imf::Header> headers(input.parts());
    for (int index = 0; index < input.parts(); ++index) headers[index] = input.header(index);
    for (const auto& [part, layers] : by_part) prepare_for_new_colour(headers[part]);
    const ExrLayer& main = picture.origin->layer();
    const bool from_chroma = has_chroma(headers[main.part], main);
    if (from_chroma) replace_chroma(headers[main.part]);
    if (!picture.metadata.job_mark.empty())
      headers[0].insert(mark_attribute, Imf::StringAttribute(picture.metadata.job_mark));

    Imf::MultiPartOutputFile output(result, headers.data(), input.parts());
    for (int index = 0; index < input.parts(); ++index) {
      if (!by_part.contains(index)) {
        copy_part(input, output, index);
        continue;
      }
      Planes planes(headers[index]);
      planes.read({input, index});
      for (const Picture* layer : by_part[index]) fill_layer(planes, *layer, from_chroma);
      planes.write(output, index);
    }
  });
}

Imf::Header header_for(const Picture& picture) {
  Imf::Header header(picture.size().width, picture.size().height);
  header.setType(Imf::SCANLINEIMAGE);
  if (const Primaries& xy = picture.colour.primaries; xy != bt709_primaries) {
    Imf::addChromaticities(header, {{xy[0], xy[1]}, {xy[2], xy[3]}, {xy[4], xy[5]}, {xy[6], xy[7]}});
  }
  const Metadata& metadata = picture.metadata;
  if (metadata.pixels_per_inch) Imf::addXDensity(header, static_cast<float>((*metadata.pixels_per_inch)[0]));
  if (!metadata.job_mark.empty()) header.insert(mark_attribute, Imf::StringAttribute(metadata.job_mark));
  for (const auto& [key, value, latin1] : metadata.texts) {
    std::string name = key;
    while (header.find(name) != header.end() && name.size() < Imf::Name::MAX_LENGTH) name += '_';
    header.insert(name, Imf::StringAttribute(value));
  }
  return header;
}

void write_new(const Picture& picture, Imf::OStream& result) {
  const std::string_view channels = picture.has_alpha ? "RGBA" : "RGB";
  Imf::Header header = header_for(picture);
  for (const char channel : channels) header.channels().insert({channel}, Imf::Channel(Imf::FLOAT));
  Planes planes(header);
  for (std::size_t lane = 0; lane < channels.size(); ++lane) planes.fill({channels[lane]}, picture, lane);
  Imf::MultiPartOutputFile output(result, &header, 1);
  planes.write(output, 0);
}

}  // namespace

std::string encode_exr(const Picture& picture) {
  Imf::StdOSStream result;
  picture.origin ? rewrite(picture, result) : write_new(picture, result);
  return result.str();
}

}  // namespace relume::files
