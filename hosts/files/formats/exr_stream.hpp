#pragma once

#include <Iex.h>
#include <ImathBox.h>
#include <ImfChannelList.h>
#include <ImfHeader.h>
#include <ImfIO.h>

#include <cstring>

#include "base/files.hpp"
#include "files/formats/codecs.hpp"
#include "files/formats/exr_layers.hpp"

// What reading and writing OpenEXR share.
namespace relume::files {

using Box = Imath::Box2i;

class MemoryInput : public Imf::IStream {
 public:
  explicit MemoryInput(std::string_view bytes) : IStream(""), bytes_(bytes) {}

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
  std::string_view bytes_;
  std::uint64_t at_ = 0;
  bool cut_off_ = false;
};

// Runs `action` on a fresh stream over the file, and turns the library's exceptions into ours.
template <class Action>
auto with_stream(std::string_view file, const Action& action) {
  MemoryInput stream(file);
  try {
    return action(stream);
  } catch (const Iex::BaseExc& error) {
    if (stream.cut_off()) fail_as_cut_off();
    const std::string_view text = error.what();  // it opens by naming the stream: `Cannot read file "". `
    const std::size_t name = text.rfind("\"\". ");
    const bool too_large = text.find("exceeds the maximum") != text.npos;
    fail(too_large ? Fault::unsupported : Fault::format, "bad OpenEXR file: {}",
         printable(name == text.npos ? text : text.substr(name + 4)));
  }
}

inline bool has_chroma(const Imf::Header& header, const ExrLayer& layer) {
  return layer.channels[0] == "Y" && header.channels().findChannel("RY") != nullptr;
}

inline Size size_of(const Box& window) {
  return checked_size(std::int64_t{window.max.x} - window.min.x + 1,
                      std::int64_t{window.max.y} - window.min.y + 1);
}

}  // namespace relume::files
