#include "model/formats/inventory.hpp"

#include <algorithm>

#include "model/formats/binary.hpp"

namespace relume::formats {
namespace {

// Names count as well as sizes, so that a damaged model is still held against its own topology.
int fit(const std::vector<FoundRecord>& found, const Topology& topology) {
  int score = 0;
  for (const RecordLayout& layout : record_layouts(topology)) {
    const auto record = std::ranges::find(found, layout.name, &FoundRecord::name);
    if (record != found.end()) score += record->content.size() == layout.bytes ? 2 : 1;
  }
  return score;
}

}  // namespace

std::vector<Topology> named_topologies() { return {Topology::full(), Topology::small(), Topology::tiny()}; }

Records check_inventory(const std::vector<FoundRecord>& found) {
  const Topology topology = std::ranges::max(
      named_topologies(), {}, [&](const Topology& candidate) { return fit(found, candidate); });
  const std::vector<RecordLayout> layouts = record_layouts(topology);
  Records records{topology, std::vector<Bytes>(layouts.size())};
  for (const FoundRecord& record : found) {
    const std::string which = fmt::format("record {} at offset {}", quote(record.name), record.offset);
    const auto layout = std::ranges::find(layouts, record.name, &RecordLayout::name);
    if (layout == layouts.end())
      fail(Fault::format, "{} is no part of the {} network", which, topology.name());
    Bytes& content = records.contents[layout - layouts.begin()];
    if (!content.empty()) fail(Fault::format, "{} is repeated", which);
    if (record.content.size() != layout->bytes) {
      fail(Fault::format, "{} has {} bytes; in the {} network it has {}", which, record.content.size(),
           topology.name(), layout->bytes);
    }
    content = record.content;
  }
  for (std::size_t index = 0; index < layouts.size(); ++index) {
    if (records.contents[index].empty()) {
      fail(Fault::format, "record \"{}\" of the {} network is missing", layouts[index].name, topology.name());
    }
  }
  return records;
}

}  // namespace relume::formats
