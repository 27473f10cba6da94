#include "model/formats/indexed.hpp"

#include "model/formats/binary.hpp"
#include "model/formats/inventory.hpp"

namespace relume::formats {
namespace {

constexpr std::string_view magic = "DLSSNRW1";

}  // namespace

bool is_indexed(Bytes content) { return has_text_at(content, 0, magic); }

Records read_indexed(Bytes content) {
  Cursor index{content, magic.size()};
  const auto count = index.take<std::uint32_t>("the header");
  const auto data_start = index.take<std::uint32_t>("the header");
  if (count > most_records) fail(Fault::format, "there are more than {} records", most_records);
  index.bytes = slice(content, 0, data_start, "the index");
  const Bytes data = content.subspan(data_start);

  std::vector<FoundRecord> found;
  while (found.size() < count) {
    const std::string name(as_text(index.take(index.take<std::uint8_t>("the index"), "a record's name")));
    const std::string which = fmt::format("record {}", quote(name));
    const auto offset = index.take<std::uint64_t>(which);
    const auto size = index.take<std::uint64_t>(which);
    found.push_back({name, slice(data, offset, size, which), data_start + offset});
  }
  return check_inventory(found);
}

}  // namespace relume::formats
