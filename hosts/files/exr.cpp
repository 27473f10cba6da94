#include "files/exr.hpp"

#include <ImfChannelList.h>
#include <ImfDeepScanLineInputPart.h>
#include <ImfDeepScanLineOutputPart.h>
#include <ImfDeepTiledInputPart.h>
#include <ImfDeepTiledOutputPart.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <ImfTiledInputPart.h>
#include <ImfTiledOutputPart.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <mutex>

#include "base/error.hpp"

namespace relume::files {
namespace {

using Window = Imath::Box2i;

class MemoryInput : public Imf::IStream {
 public:
  explicit MemoryInput(Bytes bytes) : IStream(""), bytes_(bytes) {}

  bool read(char* to, int count) override {
    cut_off_ = count < 0 || at_ > bytes_.size() || static_cast<std::size_t>(count) > bytes_.size() - at_;
    if (cut_off_) throw Iex::InputExc("the file is cut off");
    std::memcpy(to, bytes_.data() + at_, count);
    at_ += count;
    return at_ < bytes_.size();
  }
  std::uint64_t tellg() override { return at_; }
  void seekg(std::uint64_t at) override { at_ = at; }
  [[nodiscard]] bool cut_off() const { return cut_off_; }

 private:
  Bytes bytes_;
  std::uint64_t at_ = 0;
  bool cut_off_ = false;
};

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

// Runs `action` on a fresh stream over the file, and turns the library's exceptions into ours.
template <class Action>
auto with_stream(const MappedFile& file, const Action& action) {
  MemoryInput stream(file.bytes());
  try {
    return action(stream);
  } catch (const Iex::BaseExc& error) {
    if (stream.cut_off()) fail(Fault::format, "the file is cut off");
    const std::string_view text = error.what();  // it opens by naming the stream: `Cannot read file "". `
    const std::size_t name = text.rfind("\"\". ");
    fail(Fault::format, "bad OpenEXR file: {}", printable(name == text.npos ? text : text.substr(name + 4)));
  }
}

Size size_of(const Window& window) {
  return checked_size(std::int64_t{window.max.x} - window.min.x + 1,
                      std::int64_t{window.max.y} - window.min.y + 1);
}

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
  header.erase("preview");
  header.erase("chunkCount");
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
