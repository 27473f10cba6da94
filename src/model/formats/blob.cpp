#include "model/formats/blob.hpp"

#include <map>

#include "model/formats/inventory.hpp"

namespace relume::formats {
namespace {

constexpr std::uint64_t longest_name = 255;
constexpr std::uint64_t largest_rank = 8;

// A body is: its length, the payload's length, a tag, the payload, two more tags, a rank and the extents.
constexpr std::uint64_t body_bytes(std::uint64_t payload_bytes, std::uint64_t rank) {
  return payload_bytes + 36 + 4 * rank;
}

FoundRecord read_record(Cursor& cursor) {
  const std::uint64_t offset = cursor.offset;
  const auto name_bytes = cursor.take<std::uint64_t>("a record's name length");
  if (name_bytes < 1 || name_bytes > longest_name) {
    fail(Fault::format, "the record at offset {} has a name of {} bytes; it must be 1 to {}", offset,
         name_bytes, longest_name);
  }
  const std::string name(as_text(cursor.take(name_bytes, "a record's name")));
  const std::string which = fmt::format("record {} at offset {}", quote(name), offset);

  const auto stated = cursor.take<std::uint64_t>(which);
  const auto repeated = cursor.take<std::uint64_t>(which);
  if (stated != repeated) fail(Fault::format, "{} states two lengths, {} and {}", which, stated, repeated);
  const auto payload_bytes = cursor.take<std::uint64_t>(which);
  cursor.take(4, which);
  const Bytes payload = cursor.take(payload_bytes, which);
  cursor.take(8, which);
  const auto rank = cursor.take<std::uint64_t>(which);
  if (rank > largest_rank) fail(Fault::format, "{} has rank {}; the limit is {}", which, rank, largest_rank);
  cursor.take(4 * rank, which);
  if (stated != body_bytes(payload_bytes, rank)) {
    fail(Fault::format, "{} states a length of {}, but takes {}", which, stated,
         body_bytes(payload_bytes, rank));
  }
  return {name, payload, offset};
}

}  // namespace

bool is_blob(Bytes content) { return has_text_at(content, 9, std::string(7, '\0') + "block"); }

Records read_blob(Bytes blob) {
  Cursor cursor{blob};
  const auto total = cursor.take<std::uint64_t>("the weights' size");
  if (total != blob.size()) {
    fail(Fault::format, "cut off or damaged: the weights state their size as {} bytes, but have {}", total,
         blob.size());
  }
  std::vector<FoundRecord> found;
  while (cursor.offset < total) {
    if (found.size() == most_records) fail(Fault::format, "there are more than {} records", most_records);
    found.push_back(read_record(cursor));
  }
  return check_inventory(found);
}

std::size_t blob_bytes(const Topology& topology) {
  std::size_t bytes = 8;
  for (const RecordLayout& layout : record_layouts(topology)) {
    bytes += 8 + layout.name.size() + 8 + body_bytes(layout.bytes, 1);
  }
  return bytes;
}

void write_blob(const Records& records, const Sink& sink) {
  std::map<std::string, Bytes> by_name;
  for (const RecordLayout& layout : record_layouts(records.topology)) {
    by_name.emplace(layout.name, records.contents[by_name.size()]);
  }
  write_integer<std::uint64_t>(sink, blob_bytes(records.topology));
  for (const auto& [name, payload] : by_name) {
    write_integer<std::uint64_t>(sink, name.size());
    sink(text_bytes(name));
    write_integer<std::uint64_t>(sink, body_bytes(payload.size(), 1));
    write_integer<std::uint64_t>(sink, body_bytes(payload.size(), 1));
    write_integer<std::uint64_t>(sink, payload.size());
    write_integer<std::uint32_t>(sink, 1);
    sink(payload);
    write_integer<std::uint64_t>(sink, 0);
    write_integer<std::uint64_t>(sink, 1);
    write_integer<std::uint32_t>(sink, payload.size() / 2);
  }
}

}  // namespace relume::formats
