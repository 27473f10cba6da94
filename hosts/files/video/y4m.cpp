#include "files/video/y4m.hpp"

#include <algorithm>
#include <cerrno>
#include <sstream>

#include "base/error.hpp"
#include "files/process.hpp"
#include "files/video/timeline.hpp"

namespace relume::files {
namespace {

using Model = PixelLayout::Model;

constexpr std::size_t longest_line = 4096;
constexpr std::string_view field_letters = "ptb";  // by Fields

struct Chroma {
  std::string word;
  PixelLayout layout;
  std::string location;
};

std::vector<Chroma> chroma_words() {
  std::vector<Chroma> words{{"420mpeg2", {Model::yuv, 1, 1}, "left"},
                            {"420jpeg", {Model::yuv, 1, 1}, "center"},
                            {"420paldv", {Model::yuv, 1, 1}, "topleft"},
                            {"411", {Model::yuv, 2, 0}},
                            {"444alpha", {.alpha = true}}};
  for (const int bits : {8, 9, 10, 12, 14, 16}) {
    const std::string depth = bits > 8 ? std::to_string(bits) : "", deep = bits > 8 ? 'p' + depth : "";
    words.push_back({"420" + deep, {Model::yuv, 1, 1, bits}});
    words.push_back({"422" + deep, {Model::yuv, 1, 0, bits}});
    words.push_back({"444" + deep, {Model::yuv, 0, 0, bits}});
    words.push_back({"mono" + depth, {Model::grey, 0, 0, bits}});
  }
  return words;
}

std::string word_for(const VideoFormat& format) {
  std::string found;
  for (const Chroma& chroma : chroma_words()) {
    const bool is_placed_alike = !chroma.location.empty() && chroma.location == format.tags.chroma_location;
    if (chroma.layout == format.layout && (found.empty() || is_placed_alike)) found = chroma.word;
  }
  return found;
}

void write_text(const std::string& text) { write_raw_frame(std::as_bytes(std::span(text))); }

}  // namespace

VideoFormat read_y4m_header() {
  std::istringstream words(read_line(stdin, longest_line).value_or(""));
  std::string word, chroma = "420jpeg";
  if (!(words >> word) || word != "YUV4MPEG2") {
    fail(Fault::invalid_argument, "stdin does not start like Y4M; raw frames need --size WxH");
  }
  VideoFormat format;
  std::int64_t width = 0, height = 0;
  while (words >> word) {
    const std::string value = word.substr(1);
    if (word[0] == 'W') width = std::llround(leading_number(value));
    if (word[0] == 'H') height = std::llround(leading_number(value));
    if (word[0] == 'F') format.rate = ratio_from(value);
    if (word[0] == 'A') format.pixel_aspect = ratio_from(value);
    if (word[0] == 'C') chroma = value;
    if (word == "It" || word == "Ib") format.fields = static_cast<Fields>(field_letters.find(value));
    if (word.starts_with("XCOLORRANGE=")) format.tags.range = word.ends_with("FULL") ? "pc" : "tv";
  }
  format.size = checked_size(width, height);
  if (!format.rate) format.rate = {25, 1};
  if (height < 2) format.fields = Fields::progressive;
  const std::vector<Chroma> known = chroma_words();
  const auto found = std::ranges::find(known, chroma, &Chroma::word);
  if (found == known.end()) fail(Fault::unsupported, "stdin: Y4M has no layout C{}", printable(chroma));
  format.layout = found->layout;
  format.tags.chroma_location = found->location;
  return format;
}

std::optional<VideoFrame> read_y4m_frame(const VideoFormat& format, std::int64_t number) {
  const auto line = read_line(stdin, longest_line);
  if (!line) return std::nullopt;
  if (!line->starts_with("FRAME")) fail(Fault::format, "stdin: frame {} does not start with FRAME", number);
  VideoFrame frame{std::vector<std::byte>(format.frame_bytes()),
                   time_of(static_cast<double>(number - 1) / format.rate.value()), number};
  if (!read_raw_frame(frame.planes)) fail(Fault::format, "stdin: the last frame is cut off after its header");
  return frame;
}

VideoFormat as_y4m(VideoFormat format) {
  if (!word_for(format).empty()) return format;
  if (format.layout.model == Model::rgb) format.tags.matrix = "", format.tags.range = "tv";
  format.layout = {.bits = format.layout.bits, .alpha = format.layout.alpha && format.layout.bits == 8};
  return format;
}

void write_y4m_header(const VideoFormat& format) {
  const auto [wide, high] = format.pixel_aspect;
  const char* range = format.is_full_range() ? " XCOLORRANGE=FULL" : " XCOLORRANGE=LIMITED";
  write_text(fmt::format("YUV4MPEG2 W{} H{} F{}:{} I{} A{}:{} C{}{}\n", format.size.width, format.size.height,
                         format.rate.numerator, format.rate.denominator,
                         field_letters[static_cast<int>(format.fields)], wide, wide != 0 ? high : 0,
                         word_for(format), format.tags.range.empty() ? "" : range));
}

void write_y4m_frame(const VideoFrame& frame) {
  write_text("FRAME\n");
  write_raw_frame(frame.planes);
}

bool read_raw_frame(std::span<std::byte> frame) {
  const std::size_t got = std::fread(frame.data(), 1, frame.size(), stdin);
  if (std::ferror(stdin) != 0)
    fail(Fault::file, "stdin: cannot read: {}", std::generic_category().message(errno));
  if (got > 0 && got < frame.size()) {
    fail(Fault::format, "stdin: the last frame is cut off after {} of {} bytes", got, frame.size());
  }
  return got > 0;
}

void write_raw_frame(std::span<const std::byte> frame) {
  if (std::fwrite(frame.data(), frame.size(), 1, stdout) != 1 || std::fflush(stdout) != 0) {
    fail(Fault::file, "stdout: cannot write: {}", std::generic_category().message(errno));
  }
}

}  // namespace relume::files
