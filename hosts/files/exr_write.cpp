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
#include <ImfTiledInputPart.h>
#include <ImfTiledOutputPart.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "files/exr.hpp"
#include "files/exr_stream.hpp"

namespace relume::files {
namespace {

class MemoryOutput : public Imf::OStream {
 public:
  MemoryOutput() : OStream("") {}

  void write(const char* from, int count) override {
    bytes.resize(std::max<std::size_t>(bytes.size(), at_ + count));
    std::memcpy(bytes.data() + at_, from, count);
    at_ += count;
  }
  std::uint64_t tellp() override { return at_; }
  void seekp(std::uint64_t at) override { at_ = at; }

  std::vector<std::byte> bytes;

 private:
  std::uint64_t at_ = 0;
};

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
    for (std::size_t at = lane; at < values.size(); at += 4) {
      *sample++ = Sample(std::isfinite(values[at]) ? std::clamp(values[at], -largest, largest) : values[at]);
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

}  // namespace

std::vector<std::byte> ExrFile::encode_with(const Picture& colour) const {
  MemoryOutput result;
  with_stream(*file_, [&](MemoryInput& stream) {
    Imf::MultiPartInputFile input(stream);
    std::vector<Imf::Header> headers(input.parts());
    for (int index = 0; index < input.parts(); ++index) headers[index] = input.header(index);
    prepare_for_new_colour(headers[colour_->part]);

    Planes planes(headers[colour_->part]);
    planes.read({input, colour_->part});
    for (std::size_t lane = 0; lane < 3; ++lane) planes.fill(colour_->channels[lane], colour, lane);
    Imf::MultiPartOutputFile output(result, headers.data(), input.parts());
    for (int index = 0; index < input.parts(); ++index) {
      index == colour_->part ? planes.write(output, index) : copy_part(input, output, index);
    }
  });
  return std::move(result.bytes);
}

std::vector<std::byte> encode_exr(const Picture& picture) {
  if (picture.origin) return picture.origin->encode_with(picture);
  const std::string_view channels = picture.has_alpha ? "RGBA" : "RGB";
  Imf::Header header(picture.size().width, picture.size().height);
  header.setType(Imf::SCANLINEIMAGE);
  for (const char channel : channels) header.channels().insert({channel}, Imf::Channel(Imf::FLOAT));
  Planes planes(header);
  for (std::size_t lane = 0; lane < channels.size(); ++lane) planes.fill({channels[lane]}, picture, lane);

  MemoryOutput result;
  {
    Imf::MultiPartOutputFile output(result, &header, 1);  // its destructor writes the offsets
    planes.write(output, 0);
  }
  return std::move(result.bytes);
}

}  // namespace relume::files
