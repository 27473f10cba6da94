#include "files/formats/exif.hpp"

#include <algorithm>

#include "files/formats/byte_order.hpp"

namespace relume::files {
namespace {

constexpr int orientation_tag = 0x0112, camera_tag = 0x8769, place_tag = 0x8825;
constexpr int width_tag = 0xA002, height_tag = 0xA003, interoperability_tag = 0xA005;
// Description, make, model, software, date, artist and copyright.
constexpr std::array text_tags{0x010E, 0x010F, 0x0110, 0x0131, 0x0132, 0x013B, 0x8298};
constexpr int text_type = 2, long_type = 4;

struct Entry {
  int tag;
  int type;
  std::uint32_t count;
  std::string_view value;
};

// A byte-order mark, the offset of a directory, and there a count, 12-byte entries and the next one's offset.
struct Block {
  explicit Block(std::string_view block) : bytes(block), order{block.starts_with('M')} {
    if (order.get(bytes, 2, 2) != 42) bytes = {};
  }

  [[nodiscard]] std::size_t first_directory() const { return order.get(bytes, 4, 4); }
  [[nodiscard]] std::uint32_t number(const Entry& entry) const {
    return order.get(entry.value, 0, std::min<std::size_t>(entry.value.size(), 4));
  }

  // Those that lie inside the block, and together are no larger than it.
  [[nodiscard]] std::vector<Entry> entries(std::size_t directory) const {
    constexpr std::array<std::size_t, 14> type_sizes{0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4};
    std::vector<Entry> found;
    std::size_t total = 0;
    for (std::size_t index = 0; directory != 0 && index < order.get(bytes, directory, 2); ++index) {
      const std::size_t at = directory + 2 + 12 * index;
      const std::uint32_t type = order.get(bytes, at + 2, 2), count = order.get(bytes, at + 4, 4);
      const std::size_t size = type < type_sizes.size() ? type_sizes[type] * count : 0;
      const std::size_t start = size <= 4 ? at + 8 : order.get(bytes, at + 8, 4);
      if (size == 0 || start + size > bytes.size() || total + size > bytes.size()) continue;
      total += size;
      found.push_back({static_cast<int>(order.get(bytes, at, 2)), static_cast<int>(type), count,
                       bytes.substr(start, size)});
    }
    return found;
  }

  [[nodiscard]] std::optional<Entry> find(std::size_t directory, int tag) const {
    for (const Entry& entry : entries(directory)) {
      if (entry.tag == tag) return entry;
    }
    return std::nullopt;
  }

  std::string_view bytes;
  ByteOrder order;
};

// Appends a directory with its values, and gives its offset.
std::size_t append_directory(std::string& block, ByteOrder order, const std::vector<Entry>& entries) {
  std::string directory = order.bytes_of(2, entries.size());
  for (const Entry& entry : entries) {
    directory +=
        order.bytes_of(2, entry.tag) + order.bytes_of(2, entry.type) + order.bytes_of(4, entry.count);
    if (entry.value.size() <= 4) {
      directory.append(entry.value).append(4 - entry.value.size(), '\0');
    } else {
      directory += order.bytes_of(4, block.size());
      block.append(entry.value).append(entry.value.size() % 2, '\0');
    }
  }
  const std::size_t offset = block.size();
  block += directory + order.bytes_of(4, 0);
  return offset;
}

void mark_upright(Metadata& metadata, Size size) {
  std::string& exif = metadata.exif;
  const Block block(exif);
  const auto set = [&](std::size_t directory, int tag, std::size_t value) {
    const auto entry = block.find(directory, tag);
    if (entry && entry->value.size() <= 4)
      block.order.set(exif, entry->value.data() - exif.data(), entry->value.size(), value);
  };
  const std::size_t first = block.first_directory();
  set(first, orientation_tag, 1);
  if (const auto camera = block.find(first, camera_tag)) {
    set(block.number(*camera), width_tag, size.width);
    set(block.number(*camera), height_tag, size.height);
  }
  // The next directory has a thumbnail, which would now lie on its side.
  if (first != 0) block.order.set(exif, first + 2 + std::size_t{12} * block.order.get(exif, first, 2), 4, 0);

  constexpr std::string_view property = "tiff:Orientation";  // then ="6" or >6<
  const std::size_t name = metadata.xmp.find(property);
  const std::size_t digit = metadata.xmp.find_first_of("2345678", name);
  if (name != std::string::npos && digit <= name + property.size() + 2) metadata.xmp[digit] = '1';
}

}  // namespace

Picture upright(Picture picture, int orientation) {
  if (orientation < 2 || orientation > 8) return picture;
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;

  const auto [width, height] = picture.size();
  const std::size_t step = bytes_per_pixel(picture.samples());
  Picture result = picture.blank(transposed ? Size{height, width} : picture.size(), picture.samples());
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const int across = from_right ? width - 1 - x : x;
      const int down = from_bottom ? height - 1 - y : y;
      std::copy_n(picture.row(y) + x * step, step,
                  transposed ? result.row(across) + down * step : result.row(down) + across * step);
    }
  }
  mark_upright(result.metadata, result.size());
  if (auto& density = result.metadata.pixels_per_inch; density && transposed) std::ranges::reverse(*density);
  return result;
}

Picture upright(Picture picture) {
  const Block block(picture.metadata.exif);
  const auto entry = block.find(block.first_directory(), orientation_tag);
  const int orientation = entry ? static_cast<int>(block.number(*entry)) : 1;
  return upright(std::move(picture), orientation);
}

void say_upright(Picture& picture) {
  const Block block(picture.metadata.exif);
  const auto entry = block.find(block.first_directory(), orientation_tag);
  if (entry && block.number(*entry) > 1) mark_upright(picture.metadata, picture.size());
}

std::string exif_of_tiff(std::string_view file) {
  const Block tiff(file);
  std::string exif(tiff.bytes.substr(0, 8));
  std::vector<Entry> kept;
  std::array<std::string, 2> offsets;
  for (const Entry& entry : tiff.entries(tiff.first_directory())) {
    if (std::ranges::count(text_tags, entry.tag) > 0) kept.push_back(entry);
    if (entry.tag != camera_tag && entry.tag != place_tag) continue;
    std::vector<Entry> inner = tiff.entries(tiff.number(entry));
    std::erase_if(inner, [](const Entry& each) { return each.tag == interoperability_tag; });  // an offset
    std::string& offset = offsets[entry.tag == camera_tag ? 0 : 1];
    if (!offset.empty()) continue;
    offset = tiff.order.bytes_of(4, append_directory(exif, tiff.order, inner));
    kept.push_back({entry.tag, long_type, 1, offset});
  }
  if (kept.empty()) return "";
  const std::size_t first = append_directory(exif, tiff.order, kept);
  tiff.order.set(exif, 4, 4, first);
  return exif;
}

std::vector<ExifField> main_fields_of(std::string_view exif) {
  const Block block(exif);
  std::vector<ExifField> fields;
  for (const Entry& entry : block.entries(block.first_directory())) {
    if (entry.tag == camera_tag || entry.tag == place_tag)
      fields.push_back({entry.tag, "", block.number(entry)});
    if (entry.type == text_type && std::ranges::count(text_tags, entry.tag) > 0) {
      fields.push_back({entry.tag, std::string(entry.value.substr(0, entry.value.find('\0'))), 0});
    }
  }
  return fields;
}

}  // namespace relume::files
