#pragma once

#include <Iex.h>
#include <ImathBox.h>
#include <ImfIO.h>

#include <cstring>

#include "base/error.hpp"
#include "base/files.hpp"
#include "files/picture.hpp"

// What reading and writing OpenEXR share.
namespace relume::files {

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

inline Size size_of(const Window& window) {
  return checked_size(std::int64_t{window.max.x} - window.min.x + 1,
                      std::int64_t{window.max.y} - window.min.y + 1);
}

}  // namespace relume::files
