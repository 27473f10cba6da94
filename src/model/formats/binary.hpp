#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string_view>

#include "base/error.hpp"
#include "base/files.hpp"

// Reading and writing little-endian files. Every read is checked against the end.
namespace relume::formats {

static_assert(std::endian::native == std::endian::little);

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline Bytes text_bytes(std::string_view text) { return std::as_bytes(std::span(text)); }

inline bool has_text_at(Bytes bytes, std::uint64_t offset, std::string_view text) {
  return offset <= bytes.size() && as_text(bytes).substr(offset).starts_with(text);
}

inline Bytes slice(Bytes bytes, std::uint64_t offset, std::uint64_t size, std::string_view what) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    fail(Fault::format, "cut off or damaged: {} takes {} bytes at offset {}, and the end is at {}", what,
         size, offset, bytes.size());
  }
  return bytes.subspan(offset, size);
}

template <class Integer>
Integer integer_at(Bytes bytes, std::uint64_t offset, std::string_view what) {
  Integer value{};
  std::memcpy(&value, slice(bytes, offset, sizeof value, what).data(), sizeof value);
  return value;
}

struct Cursor {
  Bytes bytes;
  std::uint64_t offset = 0;

  Bytes take(std::uint64_t size, std::string_view what) {
    const Bytes taken = slice(bytes, offset, size, what);
    offset += size;
    return taken;
  }
  template <class Integer>
  Integer take(std::string_view what) {
    return integer_at<Integer>(take(sizeof(Integer), what), 0, what);
  }
};

// Text from a file, fit for a message.
inline std::string quote(std::string_view text) {
  constexpr std::size_t longest = 64;
  return fmt::format("\"{}{}\"", printable(text.substr(0, longest)), text.size() > longest ? "..." : "");
}

// Takes a file's content piece by piece.
using Sink = std::function<void(Bytes)>;

template <class Integer>
void write_integer(const Sink& sink, std::type_identity_t<Integer> value) {
  sink(std::as_bytes(std::span(&value, 1)));
}

}  // namespace relume::formats
