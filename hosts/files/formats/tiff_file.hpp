#pragma once

#include <tiffio.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/files.hpp"
#include "files/formats/codecs.hpp"

namespace relume::files {

// A TIFF file in memory. libtiff reports a fault by its result, after it has told a handler the cause.
class Tiff {
 public:
  explicit Tiff(std::string_view file) : stored_(file) { open("rm"); }
  // Goes on from `start`, which is empty or a TIFF header with whatever follows it.
  explicit Tiff(std::string& start) : written_(&start) { open(start.empty() ? "w" : "a"); }
  Tiff(const Tiff&) = delete;
  Tiff& operator=(const Tiff&) = delete;
  ~Tiff() { TIFFClose(handle_); }

  operator TIFF*() const { return handle_; }

  void check(bool succeeded) const {
    if (succeeded) return;
    if (cut_off_) fail_as_cut_off();
    fail(Fault::format, "bad TIFF: {}", printable(cause_));
  }

  template <class Value>
  [[nodiscard]] Value field(ttag_t tag, Value usual = {}) const {
    TIFFGetFieldDefaulted(handle_, tag, &usual);
    return usual;
  }

  [[nodiscard]] std::string_view block(ttag_t tag) const {
    std::uint32_t size = 0;
    const char* bytes = nullptr;
    return TIFFGetField(handle_, tag, &size, &bytes) != 0 ? std::string_view(bytes, size) : "";
  }

 private:
  [[nodiscard]] std::string_view content() const { return written_ != nullptr ? *written_ : stored_; }
  static Tiff& of(thandle_t self) { return *static_cast<Tiff*>(self); }

  static tmsize_t read(thandle_t self, void* to, tmsize_t count) {
    Tiff& file = of(self);
    const std::string_view content = file.content();
    const std::size_t got = content.copy(static_cast<char*>(to), count, std::min(file.at_, content.size()));
    file.cut_off_ = file.cut_off_ || (file.written_ == nullptr && std::cmp_less(got, count));
    file.at_ += got;
    return static_cast<tmsize_t>(got);
  }

  static tmsize_t write(thandle_t self, void* from, tmsize_t count) {
    Tiff& file = of(self);
    file.written_->resize(std::max(file.written_->size(), file.at_ + count));
    std::memcpy(file.written_->data() + std::exchange(file.at_, file.at_ + count), from, count);
    return count;
  }

  static toff_t seek(thandle_t self, toff_t offset, int origin) {
    Tiff& file = of(self);
    return file.at_ = offset + (origin == SEEK_SET   ? 0
                                : origin == SEEK_CUR ? file.at_
                                                     : file.content().size());
  }

  static int on_error(TIFF* /*file*/, void* self, const char* /*module*/, const char* format,
                      va_list values) {
    std::array<char, 256> text{};
    std::vsnprintf(text.data(), text.size(), format, values);
    of(self).cause_ = text.data();
    return 1;
  }

  void open(const char* mode) {
    TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, this);
    TIFFOpenOptionsSetWarningHandlerExtR(
        options, [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
    handle_ = TIFFClientOpenExt(
        "", mode, this, read, write, seek, [](thandle_t) { return 0; },
        [](thandle_t self) -> toff_t { return of(self).content().size(); }, nullptr, nullptr, options);
    TIFFOpenOptionsFree(options);
    check(handle_ != nullptr);
  }

  std::string_view stored_;
  std::string* written_ = nullptr;
  std::size_t at_ = 0;
  bool cut_off_ = false;
  std::string cause_;
  TIFF* handle_ = nullptr;
};

}  // namespace relume::files
