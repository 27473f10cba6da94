#include "files/video/planes.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"

namespace relume::files {
namespace {

using Model = PixelLayout::Model;
using Row = std::vector<float>;

struct Matrix {
  std::string_view tag;
  std::string_view scaler_name;
  float red, blue;  // their shares of luma
};

constexpr Matrix matrices[] = {
    {"bt709", "bt709", 0.2126F, 0.0722F}, {"smpte170m", "bt601", 0.299F, 0.114F},
    {"bt470bg", "bt601", 0.299F, 0.114F}, {"bt2020nc", "bt2020", 0.2627F, 0.0593F},
    {"fcc", "fcc", 0.3F, 0.11F},          {"smpte240m", "smpte240m", 0.212F, 0.087F}};

// ITU-T H.273's numbers index ffmpeg's words.
constexpr std::string_view primaries_words[] = {"",         "bt709",     "",          "",     "bt470m",
                                                "bt470bg",  "smpte170m", "smpte240m", "film", "bt2020",
                                                "smpte428", "smpte431",  "smpte432"};
constexpr std::string_view transfer_words[] = {"",
                                               "bt709",
                                               "",
                                               "",
                                               "bt470m",
                                               "bt470bg",
                                               "smpte170m",
                                               "smpte240m",
                                               "linear",
                                               "",
                                               "",
                                               "",
                                               "",
                                               "iec61966-2-1",
                                               "bt2020-10",
                                               "bt2020-12",
                                               "smpte2084",
                                               "smpte428",
                                               "arib-std-b67"};

const Matrix& matrix_of(const VideoFormat& format) {
  std::string_view tag = format.tags.matrix;
  if (tag.empty() || tag == "gbr" || format.layout.model != Model::yuv) {
    tag = format.size.area() > std::size_t{1024} * 576 ? "bt709" : "smpte170m";
  }
  const Matrix* found = std::ranges::find(matrices, tag, &Matrix::tag);
  if (found == std::end(matrices)) {
    fail(Fault::unsupported, "relume cannot read the colour matrix {}; convert the clip to BT.709 or BT.2020",
         printable(tag));
  }
  return *found;
}

// One plane's rows, with black or no chroma at 0 and white at 1.
struct Plane {
  std::size_t start = 0;
  Size size;
  int bits = 8;
  float zero = 0;
  float span = 0;

  [[nodiscard]] std::size_t pitch() const { return std::size_t{bits > 8 ? 2U : 1U} * size.width; }
  [[nodiscard]] std::size_t end() const { return start + pitch() * size.height; }

  void load(const std::vector<std::byte>& planes, int y, Row& row) const {
    row.resize(size.width);
    const auto load_as = [&]<class Code>(const Code* codes) {
      for (int x = 0; x < size.width; ++x) row[x] = (codes[x] - zero) * (1 / span);
    };
    const std::byte* first = &planes[start + y * pitch()];
    if (bits > 8) return load_as(reinterpret_cast<const std::uint16_t*>(first));
    load_as(reinterpret_cast<const std::uint8_t*>(first));
  }

  // Adds every `step`th value.
  void add(const float* values, int step, std::vector<std::byte>& planes, int y) const {
    const auto add_as = [&]<class Code>(Code* codes) {
      const auto largest = static_cast<float>((1 << bits) - 1);
      for (int x = 0; x < size.width; ++x) {
        codes[x] = static_cast<Code>(std::clamp(codes[x] + values[x * step] * span + 0.5F, 0.0F, largest));
      }
    };
    std::byte* first = &planes[start + y * pitch()];
    if (bits > 8) return add_as(reinterpret_cast<std::uint16_t*>(first));
    add_as(reinterpret_cast<std::uint8_t*>(first));
  }

  void clear(std::vector<std::byte>& planes) const {
    const Row zeros(size.width, zero / span);
    for (int y = 0; y < size.height; ++y) add(zeros.data(), 1, planes, y);
  }
};

std::vector<Plane> planes_in(const VideoFormat& format) {
  const PixelLayout& layout = format.layout;
  const auto unit = static_cast<float>(1 << (layout.bits - 8)), largest = 256 * unit - 1;
  const bool full = format.is_full_range();
  std::vector<Plane> planes;
  const auto append = [&](Size size, float zero, float span) {
    planes.push_back({planes.empty() ? 0 : planes.back().end(), size, layout.bits, zero, span});
  };
  append(format.size, full ? 0 : 16 * unit, full ? largest : 219 * unit);
  const Size chroma{divide_up(format.size.width, 1 << layout.shift_x),
                    divide_up(format.size.height, 1 << layout.shift_y)};
  for (int index = 0; index < 2; ++index) {
    if (layout.model == Model::yuv) append(chroma, 128 * unit, full ? largest : 224 * unit);
    if (layout.model == Model::rgb) append(format.size, planes[0].zero, planes[0].span);
  }
  if (layout.alpha) append(format.size, 0, largest);
  return planes;
}

// The chroma row that covers a row of pixels. Each field has its own.
int chroma_row(const VideoFormat& format, int y) {
  const int shift = format.layout.shift_y, last = divide_up(format.size.height, 1 << shift) - 1;
  if (format.fields == Fields::progressive) return y >> shift;
  return std::min((y >> (shift + 1) << 1) + y % 2, last);
}

// Bilinear, except down an interlaced frame.
void load_chroma(const Plane& plane, const VideoFrame& frame, const VideoFormat& format, int y, Row& row) {
  const auto place = [](int pixel, int shift, bool centred, int samples) {
    const float step = 1.0F / static_cast<float>(1 << shift);
    const float at = std::clamp(centred ? (pixel + 0.5F) * step - 0.5F : pixel * step, 0.0F, samples - 1.0F);
    return std::tuple(static_cast<int>(at), std::min(static_cast<int>(at) + 1, samples - 1),
                      at - static_cast<int>(at));
  };
  const std::string& location = format.tags.chroma_location;
  auto [upper, lower, down] =
      place(y, format.layout.shift_y, !location.starts_with("top"), plane.size.height);
  if (format.fields != Fields::progressive) upper = lower = chroma_row(format, y);
  thread_local Row first, second;
  plane.load(frame.planes, upper, first);
  plane.load(frame.planes, lower, second);
  for (int x = 0; x < plane.size.width; ++x) first[x] += down * (second[x] - first[x]);
  row.resize(format.size.width);
  const bool centred = location == "center" || location == "top" || location == "bottom";
  for (int x = 0; x < format.size.width; ++x) {
    const auto [left, right, across] = place(x, format.layout.shift_x, centred, plane.size.width);
    row[x] = first[left] + across * (first[right] - first[left]);
  }
}

// `rows(y, rgba)` gives what is to be added to a row of pixels.
template <class Rows>
void add_rows(const Rows& rows, std::vector<std::byte>& bytes, const VideoFormat& format) {
  const std::vector<Plane> planes = planes_in(format);
  const Matrix& matrix = matrix_of(format);
  const PixelLayout& layout = format.layout;
  const int width = format.size.width, band = 2 << layout.shift_y;  // no chroma row reaches across two bands
#pragma omp parallel for
  for (int top = 0; top < format.size.height; top += band) {
    Row rgba(4 * static_cast<std::size_t>(width));
    std::array<Row, 2> chroma;  // of the band's two rows: blue, red, and a count of pixels
    for (int y = top; y < std::min(top + band, format.size.height); ++y) {
      rows(y, rgba);
      if (layout.alpha) planes.back().add(&rgba[3], 4, bytes, y);
      if (layout.model == Model::rgb) {
        for (const int plane : {0, 1, 2}) planes[plane].add(&rgba[(plane + 1) % 3], 4, bytes, y);
        continue;
      }
      Row& sums = chroma.at(chroma_row(format, y) % 2);
      sums.resize(3 * static_cast<std::size_t>(divide_up(width, 1 << layout.shift_x)));
      for (int x = 0; x < width; ++x) {
        float *const pixel = &rgba[4 * x], *const sum = &sums[3 * (x >> layout.shift_x)];
        pixel[1] += matrix.red * (pixel[0] - pixel[1]) + matrix.blue * (pixel[2] - pixel[1]);
        sum[0] += (pixel[2] - pixel[1]) * (0.5F / (1 - matrix.blue));
        sum[1] += (pixel[0] - pixel[1]) * (0.5F / (1 - matrix.red));
        sum[2] += 1;
      }
      planes[0].add(&rgba[1], 4, bytes, y);
    }
    for (int index = 0; index < 2 && layout.model == Model::yuv; ++index) {
      Row& sums = chroma.at(index);
      if (sums.empty()) continue;
      for (std::size_t at = 0; at < sums.size(); at += 3)
        sums[at] /= sums[at + 2], sums[at + 1] /= sums[at + 2];
      for (const int plane : {1, 2})
        planes[plane].add(&sums[plane - 1], 3, bytes, (top >> layout.shift_y) + index);
    }
  }
}

}  // namespace

ColourSpace ColourTags::space() const {
  const auto number = [](const auto& words, std::string_view word) {
    return static_cast<int>(std::ranges::find(words, word) - std::begin(words));
  };
  return colour_space_of({number(primaries_words, primaries), number(transfer_words, transfer)});
}

void ColourTags::set_space(CodePoints codes) {
  primaries = codes.primaries < std::ssize(primaries_words) ? primaries_words[codes.primaries] : "";
  transfer = codes.transfer < std::ssize(transfer_words) ? transfer_words[codes.transfer] : "";
}

std::size_t VideoFormat::frame_bytes() const { return planes_in(*this).back().end(); }

bool VideoFormat::is_full_range() const {
  if (layout.model == Model::grey) return tags.range != "tv";
  return layout.model == Model::rgb || tags.range == "pc";
}

std::string VideoFormat::matrix() const { return std::string(matrix_of(*this).scaler_name); }

Picture picture_of(const VideoFrame& frame, const VideoFormat& format) {
  const std::vector<Plane> planes = planes_in(format);
  const Matrix& matrix = matrix_of(format);
  const float to_red = 2 - 2 * matrix.red, to_blue = 2 - 2 * matrix.blue,
              green = 1 - matrix.red - matrix.blue;
  const Model model = format.layout.model;
  Picture picture(format.size, Samples::u16);
  picture.has_alpha = format.layout.alpha;
  picture.bits = format.layout.bits;
  picture.colour = format.tags.space();
#pragma omp parallel
  {
    const std::size_t width = format.size.width;
    Row first(width), second(width), third(width), alpha(width, 1), rgba(4 * width);
#pragma omp for
    for (int y = 0; y < format.size.height; ++y) {
      planes[0].load(frame.planes, y, first);
      if (model != Model::grey) {
        load_chroma(planes[1], frame, format, y, second);
        load_chroma(planes[2], frame, format, y, third);
      }
      if (format.layout.alpha) planes.back().load(frame.planes, y, alpha);
      for (std::size_t x = 0; x < width; ++x) {
        const float red = to_red * third[x], blue = to_blue * second[x];
        const bool as_it_is = model == Model::rgb;
        rgba[4 * x] = as_it_is ? third[x] : first[x] + red;
        rgba[4 * x + 1] = as_it_is ? first[x] : first[x] - (matrix.red * red + matrix.blue * blue) / green;
        rgba[4 * x + 2] = as_it_is ? second[x] : first[x] + blue;
        rgba[4 * x + 3] = alpha[x];
      }
      store_row(rgba, picture, y);
    }
  }
  return picture;
}

void add_change(const Picture& before, const Picture& after, VideoFrame& frame, const VideoFormat& format) {
  const auto change = [&](int y, Row& rgba) {
    const auto* old_codes = reinterpret_cast<const std::uint16_t*>(before.row(y));
    const auto* new_codes = reinterpret_cast<const std::uint16_t*>(after.row(y));
    for (std::size_t at = 0; at < rgba.size(); ++at) {
      rgba[at] = static_cast<float>(new_codes[at] - old_codes[at]) * (1.0F / 65535);
    }
  };
  add_rows(change, frame.planes, format);
}

std::vector<std::byte> planes_of(const Picture& picture, const VideoFormat& format) {
  std::vector<std::byte> bytes(format.frame_bytes());
  for (const Plane& plane : planes_in(format)) plane.clear(bytes);
  add_rows([&](int y, Row& rgba) { load_row(picture, y, rgba); }, bytes, format);
  return bytes;
}

}  // namespace relume::files
