#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/records.hpp"

namespace relume::formats {

// Readers stop here, so that a hostile count costs nothing. The full network has 153.
inline constexpr std::size_t most_records = 1024;

struct FoundRecord {
  std::string name;
  Bytes content;
  std::uint64_t offset;  // for messages
};

// Containers of records do not state their topology, so they can hold only these.
std::vector<Topology> named_topologies();

// Finds the topology that the records fit best, and refuses them unless they are exactly its records.
Records check_inventory(const std::vector<FoundRecord>& found);

}  // namespace relume::formats
